// The whole bill, as the latest audit found it.
import { dateOf } from './calendar.mjs';
import { byId, element, show, withCode } from './dom.mjs';
import { clock, compact, counted, dollars, longDate, percent, whole } from './format.mjs';
import { addTableCard, named, withMeter } from './table.mjs';

/** @import { Column } from './table.mjs' */

/** @type {[Part, string][]} */
const PARTS = [
  ['startingContext', 'Starting context'],
  ['toolResults', 'Tool results'],
  ['output', "The agent's own output"],
  ['prompts', 'Your prompts'],
  ['unattributed', 'Not attributed'],
];

/** @type {(amount: Amount) => string} */
const shareOf = ({ share }) => percent(share, 1);

/** @type {(amount: Amount) => string} */
const costOf = (amount) =>
  globalThis.shadowshieldAudit?.shareOf === 'dollars' && amount.dollars !== null
    ? dollars(amount.dollars)
    : `${compact(amount.tokens)} tokens`;

/** A piece of a bar has a least width, which would make a smaller share look large. */
const SMALLEST_PIECE = 0.005;

/** @type {(spending: Spending) => HTMLElement[]} */
const barOf = ({ bill, parts }) =>
  PARTS.filter(([part]) => parts[part].share > SMALLEST_PIECE * bill.share).map(([part, title]) => {
    const piece = Object.assign(element('i', part), { title });
    piece.style.flexGrow = String(1e6 * parts[part].share);
    return piece;
  });

/** @type {Column<{bill: Amount}>[]} */
const BILL_COLUMNS = [
  { title: 'Cost', classes: 'number', value: ({ bill }) => bill.share, cell: ({ bill }) => costOf(bill) },
  { title: 'Share', classes: 'number', value: ({ bill }) => bill.share, cell: ({ bill }) => shareOf(bill) },
];

/** @type {(title: string) => Column<ToolSpending>[]} */
const toolColumns = (title) => [
  {
    title,
    value: (row) => row.name,
    cell(row) {
      const all = globalThis.shadowshieldAudit?.parts.toolResults.share || 1;
      return withMeter(named(row.name, row.server), row.bill.share / all, 'toolResults');
    },
  },
  { title: 'Tokens', classes: 'number roomy', value: (row) => row.resultTokens },
  { title: 'Would save', classes: 'number', value: (row) => row.wouldSave },
  ...BILL_COLUMNS,
];

/** @type {(title: string) => Column<Spending & {name: string}>[]} */
const spendingColumns = (title) => [
  {
    title,
    value: (row) => row.name,
    cell: (row) => element('div', '', named(row.name), element('span', 'meter split', ...barOf(row))),
  },
  { title: 'Requests', classes: 'number roomy', value: (row) => row.requests },
  ...BILL_COLUMNS,
];

const billTables = byId('bill-tables');
const fillTools = addTableCard(billTables, 'Results of each tool', toolColumns('Tool'));
const fillServers = addTableCard(billTables, 'Results of each server', toolColumns('Server'));
const fillProjects = addTableCard(billTables, 'Bill of each project', spendingColumns('Project'));
const fillWeeks = addTableCard(billTables, 'Bill of each week', spendingColumns('Week of'));

/** @param {Audit} audit */
function showBill(audit) {
  const { bill, parts, from, to } = audit;
  const period = from && to ? `, ${longDate(dateOf(from))} to ${longDate(dateOf(to))}` : '';
  show('bill', costOf(bill));
  show(
    'bill-basis',
    `${audit.shareOf === 'dollars' ? 'at API prices, ' : ''}in ${counted(audit.conversations, 'conversation')}${period}`,
  );
  byId('bill-bar').replaceChildren(...barOf(audit));
  byId('bill-parts').replaceChildren(
    ...PARTS.map(([part, title]) =>
      element(
        'div',
        '',
        element('dt', '', element('i', part), title),
        element('dd', 'muted', costOf(parts[part])),
        element('dd', '', shareOf(parts[part])),
      ),
    ),
  );
}

/** @param {Audit} audit */
function showSavings({ forecast, wouldSave, resultTokens, shielded, shareOf: measure }) {
  /** @type {(amount: Amount) => string} */
  const worth = (amount) =>
    `${shareOf(amount)} of ${measure === 'dollars' ? 'the bill' : 'all tokens'} (${costOf(amount)})`;
  show(
    'forecast',
    `ShadowShield would have saved ${whole(wouldSave)} of ${counted(resultTokens, 'result token')}, which is ${worth(forecast)}.`,
  );
  const { saved, retrievals, repeats, net } = shielded;
  byId('shielded-line').hidden = saved.calls + retrievals.calls === 0;
  show(
    'shielded',
    `It saved ${costOf(saved.bill)}. Retrievals cost ${costOf(retrievals.bill)} and repeated calls ${costOf(repeats.bill)}, which leaves ${worth(net)}.`,
    net.share < 0,
  );
}

/** @param {Audit['advice'][number]} advice */
function adviceItem({ finding, step, saves }) {
  const worth = saves ? [element('span', 'badge', `up to ${shareOf(saves)}`), ' '] : [];
  return element('li', '', element('p', '', ...worth, finding), element('p', 'muted', ...withCode(step)));
}

/** @param {Audit} audit */
function noteOn({ time, scope, pricesDate, unpricedModels, withoutInput, shareOf: measure }) {
  return [
    `Audited on ${longDate(time)} at ${clock(time)}${scope.length > 0 ? `, in ${scope.join(', ')}` : ''}.`,
    measure === 'dollars' ? `List prices are those of ${longDate(dateOf(pricesDate))}; a subscription costs less.` : '',
    unpricedModels.length > 0 ? `No price is known for ${unpricedModels.join(', ')}.` : '',
    withoutInput > 0 ? `The client did not record the input of ${counted(withoutInput, 'conversation')}.` : '',
  ].join(' ');
}

/** @param {Audit | undefined} audit */
export function showAudit(audit) {
  byId('audit').hidden = !audit?.conversations;
  byId('no-audit').hidden = Boolean(audit?.conversations) || !globalThis.shadowshieldReport;
  if (!audit?.conversations) return;
  showBill(audit);
  showSavings(audit);
  byId('no-advice').hidden = audit.advice.length > 0;
  byId('advice').replaceChildren(...audit.advice.map(adviceItem));
  show('audit-note', noteOn(audit));
  fillTools(audit.byTool);
  fillServers(audit.byServer);
  fillProjects(audit.byProject);
  fillWeeks(audit.byWeek.toReversed());
}
