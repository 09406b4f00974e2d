'use strict';
// The measurements as Markdown tables, which read well in a terminal too.
const { sum } = require('./measure.js');

/** @typedef {Awaited<ReturnType<typeof import('./measure.js').measureCorpus>>} CorpusFigures */
/** @typedef {Awaited<ReturnType<typeof import('./measure.js').measureScaling>>} ScalingFigures */

/** @type {(number: number | null, unit?: string, digits?: number) => string} */
const figure = (number, unit = '', digits = 0) =>
  number === null || Number.isNaN(number)
    ? 'n/a'
    : number.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits }) + unit;

/** @type {(head: string[], rows: string[][]) => string} */
function table(head, rows) {
  const widths = head.map((_, column) => Math.max(...[head, ...rows].map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column > 0 ? ':' : '-').padStart(width, '-'));
  /** @type {(cell: string, column: number) => string} */
  const aligned = (cell, column) => (column > 0 ? cell.padStart(widths[column]) : cell.padEnd(widths[column]));
  return [head, rule, ...rows].map((row) => `| ${row.map(aligned).join(' | ')} |`).join('\n');
}

/** @type {(title: string, files: CorpusFigures['files']) => string[]} */
function savingsRow(title, files) {
  const [before, after] = [sum(files.map((file) => file.before)), sum(files.map((file) => file.after))];
  return [title, figure(files.length), figure(before), figure(after), figure(100 * (1 - after / before), '%', 1)];
}

/** @type {(figures: CorpusFigures, eachFile: boolean) => string} */
function corpusTables({ files, ...cost }, eachFile) {
  const kinds = [...new Set(files.map(({ kind }) => kind))];
  const savings = [
    ...(eachFile ? files.map((file) => savingsRow(`${file.kind}/${file.name}`, [file])) : []),
    ...kinds.map((kind) =>
      savingsRow(
        kind,
        files.filter((file) => file.kind === kind),
      ),
    ),
    savingsRow('all', files),
  ];
  const costs = [
    ['Start', figure(cost.startMs, ' ms', 1)],
    ['Small call', figure(cost.smallCallMs, ' ms', 2)],
    ['First large result', figure(cost.firstLargeMs, ' ms', 1)],
    ['Later results', figure(cost.msPerMb, ' ms per MB')],
    ['Memory, idle', figure(cost.idleMb, ' MB', 1)],
    ['Memory, peak', figure(cost.peakMb, ' MB', 1)],
    ['Tool list', figure(cost.toolListTokens, ' tokens')],
  ];
  return `${table(['Kind', 'Results', 'Tokens', 'Sent', 'Saved'], savings)}\n\n${table(['Cost', 'Added'], costs)}`;
}

/** @type {(rows: ScalingFigures) => string} */
const scalingTable = (rows) =>
  table(
    ['Grown from', 'Size', 'Time added', 'Peak memory'],
    rows.map((row) => [
      `${row.kind}/${row.name}`,
      figure(row.mb, ' MB', 1),
      figure(row.addedMs, ' ms'),
      figure(row.peakMb, ' MB'),
    ]),
  );

/** @type {(figures: Awaited<ReturnType<typeof import('./audit.js').measureConversations>>) => string} */
function conversationsTable({ conversations, tools, total, billShare }) {
  const rows = [...tools, total].map(({ name, calls, resultTokens, wouldSave }) => [
    name,
    figure(calls),
    figure(resultTokens),
    figure(resultTokens - wouldSave),
    figure((100 * wouldSave) / resultTokens, '%', 1),
  ]);
  const summary = `Conversations: ${figure(conversations)}. Share of their bill saved: ${figure(billShare && 100 * billShare, '%', 1)}`;
  return `${table(['Tool', 'Results', 'Tokens', 'Sent', 'Saved'], rows)}\n\n${summary}`;
}

/** @type {(figures: Awaited<ReturnType<typeof import('./audit.js').measureAuditSpeed>>) => string} */
const auditSpeedTable = ({ mb, conversations, resultTokens, seconds, peakMb }) =>
  table(
    ['Transcripts', 'Conversations', 'Result tokens', 'Time', 'Peak memory'],
    [[figure(mb, ' MB'), figure(conversations), figure(resultTokens), figure(seconds, ' s', 1), figure(peakMb, ' MB')]],
  );

module.exports = { auditSpeedTable, conversationsTable, corpusTables, scalingTable };
