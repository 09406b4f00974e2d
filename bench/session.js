'use strict';
// One conversation with the bench server. The client is bare, as an SDK's own work would blur the times.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { createInterface } = require('node:readline');
const { setTimeout: sleep } = require('node:timers/promises');

const LEDGER_POLL_MS = 50;
const LEDGER_PATIENCE_MS = 120_000;

/**
 * @typedef {object} Session
 * @property {number} startMs From starting the process to having its tools
 * @property {object[]} tools
 * @property {{ms: number, text: string}[]} answers
 * @property {number | null} idleMb Resident memory before the first call
 * @property {number | null} peakMb
 */

/**
 * @param {number | undefined} pid
 * @param {'VmRSS' | 'VmHWM'} field
 * @returns {number | null} Only Linux tells
 */
function megabytesHeld(pid, field) {
  if (process.platform !== 'linux') return null;
  const kibibytes = readFileSync(`/proc/${pid}/status`, 'utf8').split(`${field}:`)[1];
  return (parseInt(kibibytes) * 1024) / 1e6;
}

/**
 * The proxy counts tokens behind its answers, and has finished once the ledger has every call.
 * @param {string} log
 * @param {number} calls
 */
async function ledgerHolds(log, calls) {
  for (let waited = 0; waited < LEDGER_PATIENCE_MS; waited += LEDGER_POLL_MS) {
    if (existsSync(log) && readFileSync(log, 'utf8').split('\n').length > calls) return;
    await sleep(LEDGER_POLL_MS);
  }
  throw new Error(`the proxy did not record all ${calls} calls`);
}

/** @param {import('node:child_process').ChildProcessWithoutNullStreams} child */
function clientOf(child) {
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;
  // A process that has gone is reported when its answer does not come.
  child.stdin.on('error', () => {});
  /** @param {object} message */
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  /** @type {(method: string, params: object) => Promise<any>} */
  async function request(method, params) {
    send({ id: ++id, method, params });
    const line = await lines.next();
    const answer = line.done ? undefined : JSON.parse(line.value);
    if (!answer?.result || answer.id !== id) throw new Error(`${method} failed: ${line.value ?? 'the process ended'}`);
    return answer.result;
  }
  return { send, request };
}

/**
 * Asks for each text in turn, with new processes and an empty data folder.
 * @param {string[]} texts
 * @param {string[]} proxy What goes before the server's command: nothing, for a direct session
 * @returns {Promise<Session>}
 */
async function runSession(texts, proxy) {
  const folder = mkdtempSync(join(tmpdir(), 'shadowshield-bench-'));
  const [recording, data] = [join(folder, 'texts.json'), join(folder, 'data')];
  writeFileSync(recording, JSON.stringify(texts));
  const [command, ...args] = [...proxy, process.execPath, join(__dirname, 'server.js'), recording];

  const started = performance.now();
  const child = spawn(command, args, { cwd: folder, env: { ...process.env, SHADOWSHIELD_HOME: data } });
  const closed = once(child, 'close');
  child.stderr.pipe(process.stderr, { end: false });
  const { send, request } = clientOf(child);
  try {
    // Claude Desktop's name. A client of unknown name may be a program, and gets no tables.
    const clientInfo = { name: 'claude-ai', version: '1' };
    await Promise.race([
      closed,
      request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo }),
    ]);
    send({ method: 'notifications/initialized' });
    const { tools } = await request('tools/list', {});
    const startMs = performance.now() - started;
    const idleMb = megabytesHeld(child.pid, 'VmRSS');

    const answers = [];
    for (const n of texts.keys()) {
      const asked = performance.now();
      /** @type {{content: {text: string}[]}} */
      const { content } = await request('tools/call', { name: 'query', arguments: { n } });
      answers.push({ ms: performance.now() - asked, text: content.map((block) => block.text).join('\n') });
    }
    // Counting is part of the peak.
    if (proxy.length > 0) await ledgerHolds(join(data, 'savings-log.jsonl'), texts.length);
    return { startMs, tools, answers, idleMb, peakMb: megabytesHeld(child.pid, 'VmHWM') };
  } finally {
    child.stdin.end();
    await closed.finally(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  }
}

module.exports = { megabytesHeld, runSession };
