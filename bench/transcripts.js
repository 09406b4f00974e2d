'use strict';
// Endless transcripts. Each has ids of its own, since the audit counts a request that it has seen only once.
const { randomUUID } = require('node:crypto');
const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { filesUnder } = require('./corpus.js');

/** @import { Sample } from './corpus.js' */
/** @typedef {{name: string, input: object, content: string, toolUseResult: unknown}} Call */

const ID = /("(?:id|uuid|parentUuid|requestId|tool_use_id|call_id|forked_from_id)": ?")/g;
const CALLS_IN_A_CONVERSATION = 60;

/**
 * @param {string} folder
 * @returns {Generator<string>}
 */
function* copiedTranscripts(folder) {
  const paths = filesUnder(folder).filter((path) => path.endsWith('.jsonl'));
  if (!paths.some((path) => readFileSync(path).length > 0))
    throw new Error(`there is no .jsonl transcript in ${folder}`);
  for (let copy = 0; ; copy++) {
    for (const path of paths) yield readFileSync(path, 'utf8').replace(ID, (start) => `${start}${copy}-`);
  }
}

/** @type {(sample: Sample) => Call} */
function callFor({ kind, name, text }) {
  return ['logs', 'text'].includes(kind)
    ? { name: 'Bash', input: { command: `make ${name}` }, content: text, toolUseResult: { stdout: text, stderr: '' } }
    : { name: `mcp__${kind}__query`, input: { name }, content: text, toolUseResult: [{ type: 'text', text }] };
}

/** @type {(filePath: string) => Call} */
function readOf(filePath) {
  const content = readFileSync(filePath, 'utf8');
  const lines = content.split('\n');
  return {
    name: 'Read',
    input: { file_path: filePath },
    content: lines.map((line, at) => `${at + 1}\t${line}`).join('\n'),
    toolUseResult: {
      type: 'text',
      file: { filePath, content, numLines: lines.length, startLine: 1, totalLines: lines.length },
    },
  };
}

/** @type {(calls: Call[]) => string} */
function claudeCodeTranscript(calls) {
  const common = { sessionId: randomUUID(), cwd: '/work/project', isSidechain: false, timestamp: new Date() };
  let [parentUuid, context, added] = [/** @type {string | null} */ (null), 0, 20_000];
  /** @param {object} row */
  const line = (row) => `${JSON.stringify({ parentUuid, ...row, uuid: (parentUuid = randomUUID()), ...common })}\n`;
  const turns = calls.map(({ name, input, content, toolUseResult }) => {
    const id = randomUUID();
    const usage = {
      input_tokens: 3,
      cache_read_input_tokens: context,
      cache_creation_input_tokens: added,
      output_tokens: 80,
    };
    [context, added] = [context + added, 80 + Math.round(content.length / 3)];
    const call = { id, model: 'claude-sonnet-4-5', content: [{ type: 'tool_use', id, name, input }], usage };
    const result = { content: [{ type: 'tool_result', tool_use_id: id, content }] };
    return (
      line({ type: 'assistant', requestId: id, message: call }) + line({ type: 'user', message: result, toolUseResult })
    );
  });
  return turns.join('');
}

/**
 * Claude Code conversations in which calls for the samples alternate with reads of this project's source files.
 * @param {Sample[]} samples
 * @returns {Generator<string>}
 */
function* madeTranscripts(samples) {
  const sources = filesUnder(join(__dirname, '../crates')).filter((path) => path.endsWith('.rs'));
  const kinds = [samples.map(callFor), sources.map(readOf)];
  /** @param {number} count */
  const call = (count) => kinds[count % 2][(count >> 1) % kinds[count % 2].length];
  for (let made = 0; ;) yield claudeCodeTranscript(Array.from({ length: CALLS_IN_A_CONVERSATION }, () => call(made++)));
}

module.exports = { copiedTranscripts, madeTranscripts };
