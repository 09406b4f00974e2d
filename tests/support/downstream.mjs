// Servers for the gateway's tests: `node downstream.mjs KIND [PID_FILE]`.
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [kind, pidFile] = process.argv.slice(2);
if (pidFile) writeFileSync(pidFile, String(process.pid));

const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const tool = (name) => ({ name, inputSchema: { type: 'object' }, 'x-unknown': 1 });

/** Speaks the protocol by hand, to do what an SDK would not. */
async function handWritten() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (method === 'initialize') {
      const serverInfo = { name: kind, version: '1' };
      const { protocolVersion } = params;
      send({ id, result: { protocolVersion, capabilities: { tools: {} }, serverInfo, instructions: `Be ${kind}.` } });
    } else if (method === 'tools/list' && kind !== 'mute') {
      const first = { tools: [tool('mirror'), tool('shadowshield_expand')], nextCursor: '' };
      send({ id, result: params?.cursor === '' ? { tools: [tool('crash')] } : first });
    } else if (method === 'tools/call') {
      if (params.name === 'crash') process.exit(3);
      console.log(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"content":[],"request":${line}}}`);
    }
  }
}

/** A stateless server that ends the first subscription at once, and reports a change on the second. */
async function restless() {
  let listens = 0;
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    if (method === 'initialize') send({ id, error: { code: -32601, message: 'Method not found' } });
    else if (method === 'subscriptions/listen' && ++listens > 1) send({ method: 'notifications/tools/list_changed' });
    else send({ id, result: { resultType: 'complete', capabilities: { tools: {} }, tools: [] } });
  }
}

/** A stateless server whose calls become the task "1", if the client takes tasks. */
async function withTasks() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const { extensions } = params?._meta?.['io.modelcontextprotocol/clientCapabilities'] ?? {};
    const complete = (result) => send({ id, result: { resultType: 'complete', ...result } });
    if (method === 'initialize') send({ id, error: { code: -32601, message: 'Method not found' } });
    else if (method === 'server/discover') complete({ capabilities: { tools: {} } });
    else if (method === 'tools/list') complete({ tools: [tool('work')] });
    else if (method === 'tasks/get')
      complete({ taskId: params.taskId, statusMessage: `${params.taskId} of ${pidFile}` });
    else if (extensions?.['io.modelcontextprotocol/tasks'] && method === 'tools/call')
      send({ id, result: { resultType: 'task', taskId: '1', status: 'working' } });
  }
}

/** Answers a call with `bytes` of text, with the id last, as the official SDK writes it. */
async function large() {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    if (method === 'tools/call') {
      const text = Buffer.alloc(params.arguments.bytes, 'X');
      const parts = ['{"result":{"content":[{"type":"text","text":"', text, `"}]},"jsonrpc":"2.0","id":${id}}\n`];
      for (const part of parts) process.stdout.write(part);
    } else if (id !== undefined) {
      send({ id, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, tools: [tool('large')] } });
    }
  }
}

async function official(legacy) {
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  const { statelessServer } = await import('./stateless.mjs');
  const state = { cancelled: 0 };
  serveStdio(() => statelessServer(state), { legacy });
}

const kinds = {
  plain: handWritten,
  mute: handWritten,
  // Neither answers nor reads, and outlives its input.
  hung: () => setInterval(() => {}, 1000),
  // Answers once its pid file has been removed.
  async late() {
    const [{ existsSync }, { until }] = await Promise.all([import('node:fs'), import('./stateless.mjs')]);
    await until(() => !existsSync(pidFile));
    await handWritten();
  },
  restless,
  tasks: withTasks,
  large,
  both: () => official('serve'),
  stateless: () => official('reject'),
};
await kinds[kind]();
