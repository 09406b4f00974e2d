import { byId, element } from './dom.mjs';
import { clock, LABELS, percent, shortDate, whole } from './format.mjs';

const FOLDED_ROWS = 5;

/**
 * A heading, the classes of its cells, and what a cell holds. `wide` and `roomy` columns give way on small screens.
 * @template T
 * @typedef {[string, string, (item: T) => Node | string]} Column
 */

/** @type {<T>(table: HTMLElement, columns: Column<T>[], items: T[]) => void} */
function fill(table, columns, items) {
  const head = element('tr', '', ...columns.map(([title, classes]) => element('th', classes, title)));
  const rows = items.map((item) =>
    element('tr', '', ...columns.map(([, classes, cell]) => element('td', classes, cell(item)))),
  );
  table.replaceChildren(element('thead', '', head), element('tbody', '', ...rows));
}

/** @type {(name: string, detail?: string) => HTMLElement} */
const named = (name, detail) =>
  element('span', '', element('bdi', '', name || '(unknown)'), ...(detail ? [' ', element('small', '', detail)] : []));

/** @type {(item: {saved: number}) => HTMLElement} */
const savedCell = ({ saved }) => element('b', saved < 0 ? 'loss' : '', whole(saved));

/** @type {(table: HTMLElement, title: string, rows: Row[]) => void} */
export function fillFigures(table, title, rows) {
  const largest = Math.max(1, ...rows.map((row) => Math.abs(row.saved)));
  /** @param {Row} row */
  const nameCell = (row) => {
    const meter = element('span', `meter ${row.saved < 0 ? 'retrieval' : 'compression'}`);
    meter.style.width = `${(100 * Math.abs(row.saved)) / largest}%`;
    return element('div', '', named(row.name, row.server), meter);
  };
  /** @param {Row} row */
  const retrievedCell = ({ retrievals, shortened }) => {
    const text = shortened > 0 ? percent(retrievals, shortened) : whole(retrievals);
    const title = `${whole(retrievals)} retrieved, ${whole(shortened)} shortened`;
    return Object.assign(element('span', '', retrievals > 0 ? text : '–'), { title });
  };
  /** @type {Column<Row>[]} */
  const columns = [
    [title, '', nameCell],
    ['Calls', 'number roomy', (row) => whole(row.calls)],
    ['Saved', 'number', savedCell],
    ['Saved %', 'number', (row) => percent(row.saved, row.before)],
    ['Retrieved', 'number', retrievedCell],
  ];
  fill(table, columns, rows);
}

/**
 * Adds a card that shows its first rows until it is unfolded, and returns the function that fills it.
 * @param {'Project' | 'Client' | 'Server' | 'Tool'} title
 * @returns {(report: Savings) => void}
 */
export function addBreakdown(title) {
  const heading = `By ${title.toLowerCase()}`;
  const table = Object.assign(element('table', 'figures'), { ariaLabel: heading });
  const button = Object.assign(element('button', ''), { ariaExpanded: 'false' });
  byId('tables').append(
    element('section', 'card', element('div', 'heading', element('h2', '', heading), button), table),
  );

  let rows = /** @type {Row[]} */ ([]);
  let unfolded = false;
  function draw() {
    button.hidden = rows.length <= FOLDED_ROWS;
    button.ariaExpanded = String(unfolded);
    button.textContent = unfolded ? 'Show fewer' : `Show all ${rows.length}`;
    fillFigures(table, title, unfolded ? rows : rows.slice(0, FOLDED_ROWS));
  }
  button.addEventListener('click', () => {
    unfolded = !unfolded;
    draw();
  });
  return (report) => {
    rows = report[`by${title}`];
    draw();
  };
}

/** @param {RecentCall[]} calls */
export function fillRecent(calls) {
  /** @param {RecentCall} call */
  const doneCell = ({ mechanism, reason }) =>
    element('span', '', element('i', mechanism), named(LABELS[mechanism], reason));
  /** @type {Column<RecentCall>[]} */
  const columns = [
    ['When', 'time', ({ time }) => named(clock(time), shortDate(time))],
    ['Tool', '', (call) => named(call.tool, call.server)],
    ['Done', '', doneCell],
    ['Project', 'wide', (call) => named(call.project)],
    ['Before', 'number wide', (call) => whole(call.before)],
    ['After', 'number wide', (call) => whole(call.after)],
    ['Saved', 'number', savedCell],
  ];
  fill(byId('recent'), columns, calls.toReversed());
}
