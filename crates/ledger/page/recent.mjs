// The latest calls, and what was done with each in plain words.
import { savedCell } from './breakdowns.mjs';
import { byId, element, withCode } from './dom.mjs';
import { clock, LABELS, shortDate, TOOL_DEFINITIONS, TOOL_LIST } from './format.mjs';
import { named, sortable } from './table.mjs';

/**
 * By the ledger's reason, or else by its mechanism.
 * @type {Map<string, string>}
 */
const MEANINGS = new Map([
  ['reference', 'The model had this result already, so it was only told that nothing changed.'],
  ['delta', 'The model had an earlier result, and was sent only the differences.'],
  ['pointer', 'Lines that the model had already were replaced by a note of where they are.'],
  ['replay', 'The answer was known, so the server was not asked again.'],
  ['budget', 'The result was over its budget of tokens, and was cut.'],
  ['small', 'The result was too short to be worth shortening.'],
  ['short error', 'Short errors always pass whole.'],
  ['file contents', 'A file stays exact, since the model may edit it.'],
  ['not recognised', 'The result is in no format that has a shorter form.'],
  ['too little to save', 'A shorter form would have saved too little.'],
  ['over the cap', "The client's own preview of this long result is shorter than ShadowShield's form."],
  ['other hook', 'Another hook may redact this result. `shadowshield-mcp doctor` names it.'],
  ['paused', 'ShadowShield was paused.'],
  ['switched off', 'The level is `off` for this tool, or `config.json` could not be used.'],
  [TOOL_LIST, 'Tool definitions that ShadowShield added or shortened.'],
  ['compression', 'The result was sent in a shorter form.'],
  ['dedup', 'What the model had already was not sent again.'],
  ['optimization', 'A prompt or source file was rewritten in fewer tokens.'],
  ['retrieval', 'The model fetched an original after all. That is subtracted from the savings.'],
  ['untouched', 'The result passed as it came.'],
]);

/** @param {RecentCall} call */
function doneCell({ mechanism, reason }) {
  return element('span', '', element('i', mechanism), named(LABELS[mechanism], reason));
}

/** @param {RecentCall} call */
function toolCell({ tool, server, reason, handle }) {
  const name = named(reason === TOOL_LIST ? TOOL_DEFINITIONS : tool, server);
  const command = element('code', '', `shadowshield-mcp show ${handle}`);
  return handle ? element('details', '', element('summary', '', name), command) : name;
}

const fillRecent = sortable(
  byId('recent'),
  /** @type {import('./table.mjs').Column<RecentCall>[]} */ ([
    {
      title: 'When',
      classes: 'time',
      value: (call) => call.time,
      cell: ({ time }) => named(clock(time), shortDate(time)),
    },
    { title: 'Tool', value: (call) => call.tool, cell: toolCell },
    { title: 'Done', classes: 'done', value: (call) => `${call.mechanism} ${call.reason}`, cell: doneCell },
    { title: 'Project', classes: 'project wide', value: (call) => call.project, cell: (call) => named(call.project) },
    { title: 'Before', classes: 'number wide', value: (call) => call.before },
    { title: 'After', classes: 'number wide', value: (call) => call.after },
    { title: 'Saved', classes: 'number', value: (call) => call.saved, cell: savedCell },
  ]),
);

/** @param {RecentCall[]} calls */
export function showRecent(calls) {
  fillRecent(calls.toReversed());
  const terms = calls.map(({ mechanism, reason }) =>
    MEANINGS.has(reason) && reason !== mechanism
      ? [`${LABELS[mechanism]} ${reason}`, MEANINGS.get(reason)]
      : [LABELS[mechanism], MEANINGS.get(mechanism)],
  );
  const entries = Object.entries(Object.fromEntries(terms)).toSorted();
  byId('meanings').replaceChildren(
    ...entries.map(([term, meaning]) =>
      element('div', '', element('dt', '', term), ' ', element('dd', '', ...withCode(meaning))),
    ),
  );
}
