// A table that sorts by any column, and a card that folds one.
import { element } from './dom.mjs';
import { whole } from './format.mjs';

const FOLDED_ROWS = 5;

/**
 * @template T
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [classes] Of its cells. `wide` and `roomy` columns give way on small screens
 * @property {(item: T) => number | string} value What it sorts by
 * @property {(item: T) => Node | string} [cell] By default the value, as a whole number
 */

/** @type {(name: string, detail?: string) => HTMLElement} */
export const named = (name, detail) =>
  element('span', '', element('bdi', '', name || '(unknown)'), ...(detail ? [' ', element('small', '', detail)] : []));

/** @type {(name: HTMLElement, share: number, colour: string) => HTMLElement} */
export function withMeter(name, share, colour) {
  const meter = element('span', `meter ${colour}`);
  meter.style.width = `${100 * share}%`;
  return element('div', '', name, meter);
}

/** @type {(left: number | string, right: number | string) => number} */
const compare = (left, right) =>
  typeof left === 'string' ? left.localeCompare(String(right), 'en', { numeric: true }) : left - Number(right);

/**
 * Returns the function that fills the table. The chosen order outlasts new figures, and the heading keeps its focus.
 * @template T
 * @param {HTMLElement} table
 * @param {Column<T>[]} columns
 * @param {(sorted: T[]) => T[]} pick Chooses the rows that are shown
 * @returns {(items?: T[]) => void}
 */
export function sortable(table, columns, pick = (sorted) => sorted) {
  let items = /** @type {T[]} */ ([]);
  let order = /** @type {{column: Column<T>, sign: number} | undefined} */ (undefined);
  const body = element('tbody', '');
  const headings = columns.map((column) => {
    const button = element('button', '', column.title);
    button.addEventListener('click', () => {
      order = { column, sign: order?.column === column ? -order.sign : column.classes?.includes('number') ? -1 : 1 };
      fill();
    });
    return element('th', column.classes ?? '', button);
  });
  table.replaceChildren(element('thead', '', element('tr', '', ...headings)), body);

  function fill(next = items) {
    items = next;
    const { column: by, sign = 1 } = order ?? {};
    for (const [at, heading] of headings.entries()) {
      heading.ariaSort = columns[at] !== by ? null : sign > 0 ? 'ascending' : 'descending';
    }
    const sorted = by ? items.toSorted((left, right) => sign * compare(by.value(left), by.value(right))) : items;
    /** @type {(item: T, column: Column<T>) => HTMLElement} */
    const cellOf = (item, { classes = '', value, cell }) =>
      element('td', classes, cell ? cell(item) : whole(Number(value(item))));
    body.replaceChildren(...pick(sorted).map((item) => element('tr', '', ...columns.map((it) => cellOf(item, it)))));
  }
  return fill;
}

/**
 * Adds a card that shows its first rows until it is unfolded, and returns the function that fills it.
 * @template T
 * @param {HTMLElement} parent
 * @param {string} heading
 * @param {Column<T>[]} columns
 * @param {(item: T) => boolean} standsOut Such a row is never folded away
 */
export function addTableCard(parent, heading, columns, standsOut = () => false) {
  const table = Object.assign(element('table', ''), { ariaLabel: heading });
  const button = element('button', '');
  parent.append(element('section', 'card', element('div', 'heading', element('h3', '', heading), button), table));

  let unfolded = false;
  const fill = sortable(table, columns, (rows) => {
    const few = rows.filter((row, at) => at < FOLDED_ROWS || standsOut(row));
    button.hidden = few.length === rows.length;
    button.ariaExpanded = String(unfolded);
    button.textContent = unfolded ? 'Show fewer' : `Show all ${rows.length}`;
    return unfolded ? rows : few;
  });
  button.addEventListener('click', () => {
    unfolded = !unfolded;
    fill();
  });
  return fill;
}
