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
      send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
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
  both: () => official('serve'),
  stateless: () => official('reject'),
};
await kinds[kind]();
