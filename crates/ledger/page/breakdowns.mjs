// The savings by day and by name, and the tools that lose tokens.
import { byId, element, withCode } from './dom.mjs';
import { counted, percent, TOOL_DEFINITIONS, whole } from './format.mjs';
import { addTableCard, named, sortable, withMeter } from './table.mjs';

/** @import { Column } from './table.mjs' */

/** @type {(item: {saved: number}) => HTMLElement} */
export const savedCell = ({ saved }) => element('b', saved < 0 ? 'loss' : '', whole(saved));

/** @param {Row} row */
function retrievedCell({ retrievals, shortened }) {
  const text = shortened > 0 ? percent(retrievals, shortened) : whole(retrievals);
  const title = `${whole(retrievals)} retrieved, ${whole(shortened)} shortened`;
  return Object.assign(element('span', '', retrievals > 0 ? text : '–'), { title });
}

/**
 * @param {string} title
 * @param {(columns: Column<Row>[]) => (rows: Row[]) => void} makeTable
 * @returns {(rows: Row[]) => void}
 */
function figuresTable(title, makeTable) {
  let all = /** @type {Row[]} */ ([]);
  /** @param {Row} row */
  function nameCell(row) {
    const hasNamesake = all.some((other) => other !== row && other.name === row.name);
    const name = Object.assign(named(row.name, row.server ?? (hasNamesake ? row.folder : '')), {
      title: row.folder ?? '',
    });
    const largest = Math.max(1, ...all.map(({ saved }) => Math.abs(saved)));
    return withMeter(name, Math.abs(row.saved) / largest, row.saved < 0 ? 'retrieval' : 'compression');
  }
  const fill = makeTable([
    { title, value: (row) => row.name, cell: nameCell },
    { title: 'Calls', classes: 'number roomy', value: (row) => row.calls },
    { title: 'Saved', classes: 'number', value: (row) => row.saved, cell: savedCell },
    {
      title: 'Saved %',
      classes: 'number',
      value: (row) => row.saved / (row.before || 1),
      cell: (row) => percent(row.saved, row.before),
    },
    {
      title: 'Retrieved',
      classes: 'number',
      value: (row) => row.retrievals / (row.shortened || 1),
      cell: retrievedCell,
    },
  ]);
  return (rows) => fill((all = rows));
}

export const fillDays = figuresTable('Day', (columns) => sortable(byId('days'), columns));

const breakdowns = /** @type {const} */ (['Project', 'Client', 'Server', 'Tool']).map((title) => ({
  title,
  fill: figuresTable(title, (columns) =>
    addTableCard(byId('tables'), `By ${title.toLowerCase()}`, columns, (row) => row.saved < 0),
  ),
}));

/** @param {Row} tool */
function loserItem({ name, server = '', saved, retrievals, byMechanism }) {
  // Where compression still pays, only the references need to go.
  const rules = byMechanism.dedup < 0 && byMechanism.compression >= 0 ? { dedup: false } : { level: 'off' };
  const setting = JSON.stringify({ servers: { [server]: { tools: { [name]: rules } } } });
  const cause = retrievals > 0 ? `: the model fetched the original ${counted(retrievals, 'time')}` : '';
  return element(
    'li',
    '',
    element('p', '', element('b', '', `${server}/${name}`), ` has lost ${counted(-saved, 'token')}${cause}.`),
    element('p', 'muted', 'Add ', element('code', '', setting), ...withCode(' to `config.json`, beside this page.')),
  );
}

/** @param {Savings} report */
export function showBreakdowns(report) {
  for (const { title, fill } of breakdowns) fill(report[`by${title}`]);
  const losers = report.byTool.filter(({ name, saved, rest }) => saved < 0 && !rest && name !== TOOL_DEFINITIONS);
  byId('losers').hidden = losers.length === 0;
  byId('loser-list').replaceChildren(...losers.toReversed().map(loserItem));
}
