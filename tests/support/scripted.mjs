// A server for faults, run as a program: each tool misbehaves in one way.
import { spawn } from 'node:child_process';
import { writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { records } from './samples.mjs';

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const answer = (id, text) => send({ id, result: { content: [{ type: 'text', text }] } });

const tools = {
  records: (id, { count, salt }) => answer(id, records(count, salt)),
  repeat: (id, { text, times = 1, before = '', after = '' }) => answer(id, before + text.repeat(times) + after),
  hang: () => {},
  crash(id, { count, code }) {
    answer(id, records(count));
    process.stdout.write('', () => process.exit(code));
  },
  junk(id) {
    process.stdout.write('Listening…\n{"half":\n');
    answer(id, records(30));
  },
  flood(id) {
    process.stderr.write('x'.repeat(8e6), () => answer(id, 'flooded'));
  },
  /** Ignores every request to end, and so does its child. */
  entrench(id) {
    const stay = "for (const s of ['SIGINT', 'SIGTERM']) process.on(s, () => {}); setInterval(() => {}, 1000);";
    const child = spawn(process.execPath, ['-e', `${stay} console.log()`], { stdio: ['ignore', 'pipe', 'ignore'] });
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => {});
    setInterval(() => {}, 1000);
    child.stdout.once('data', () => answer(id, JSON.stringify([process.pid, child.pid])));
  },
  surroundings(id) {
    writeSync(2, 'to stderr\n');
    answer(id, JSON.stringify({ cwd: process.cwd(), variable: process.env.PASSED_ON, args: process.argv.slice(2) }));
  },
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { capabilities: { tools: {} } } });
  if (method === 'tools/call') tools[params.name](id, params.arguments);
  if (method !== 'tools/list') return;
  const define = (name) => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } });
  send({ id, result: { tools: Object.keys(tools).map(define) } });
});
