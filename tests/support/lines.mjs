// A client that speaks in raw lines, for what an SDK would hide or refuse.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { EXECUTABLE, ROOT } from './sandbox.mjs';

export const SCRIPTED = [process.execPath, join(ROOT, 'tests/support/scripted.mjs')];
export const BEHIND_PROXY = [EXECUTABLE, 'proxy', '--name', 'scripted', '--', ...SCRIPTED];

export const CLIENT = { 'io.modelcontextprotocol/clientInfo': { name: 'cursor' } };

export function start(box, [command, ...args] = BEHIND_PROXY, env = {}) {
  const child = spawn(command, args, { cwd: box.work, env: { ...box.env, ...env } });
  const waiting = new Map();
  const client = { child, stderr: '', junk: [], ended: once(child, 'close') };
  let lastId = 0;

  child.stdin.on('error', () => {});
  child.stderr.on('data', (chunk) => (client.stderr += chunk));
  client.lines = createInterface({ input: child.stdout }).on('line', (line) => {
    if (!line.startsWith('{"jsonrpc"') || !line.endsWith('}')) return void client.junk.push(line);
    const { id, result } = JSON.parse(line);
    waiting.get(id)(result);
    waiting.delete(id);
  });

  client.request = (method, params) =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: lastId, method, params })}\n`);
    });
  /** The text of the result. */
  client.call = async (name, input = {}) =>
    (await client.request('tools/call', { name, arguments: input, _meta: CLIENT })).content
      .map((block) => block.text)
      .join('\n');
  client.close = () => (child.stdin.end(), client.ended);
  box.defer(client.close);
  return client;
}
