// The official SDK's 2.x client and server, which speak the stateless protocol.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { McpServer, acceptedContent, inputRequired } from '@modelcontextprotocol/server';
import { z } from 'zod';

export const STATELESS = '2026-07-28';

/** Like `connect`, with a client that is pinned to the stateless protocol unless `mode` is 'auto'. */
export async function connectStateless(box, [command, ...args], options = {}) {
  const { name = 'test', capabilities, env, prepare, mode = { pin: STATELESS } } = options;
  const client = new Client({ name, version: '1' }, { capabilities, versionNegotiation: { mode } });
  client.call = (tool, input = {}, _meta) => client.callTool({ name: tool, arguments: input, _meta });
  prepare?.(client);
  box.defer(() => client.close());
  await client.connect(
    new StdioClientTransport({ command, args, cwd: box.work, env: { ...box.env, ...env }, stderr: 'ignore' }),
  );
  return client;
}

/** Waits until `check` holds, and returns what it gave. */
export async function until(check) {
  for (let tries = 0; tries < 1500; tries++) {
    const found = await check();
    if (found) return found;
    await sleep(20);
  }
  throw new Error(`never came true: ${check}`);
}

export function statelessServer(state) {
  const server = new McpServer({ name: 'stateless', version: '1' });
  const say = (text) => ({ content: [{ type: 'text', text }] });
  const region = z.string().meta({ 'x-mcp-header': 'Region' });
  server.registerTool('locate', { inputSchema: z.object({ region }) }, (input) => say(`in ${input.region}`));
  server.registerTool('cancellations', {}, () => say(String(state.cancelled)));
  server.registerTool('grow', {}, () => server.registerTool('grown', {}, () => say('new')) && say('grew'));
  server.registerTool('wait', {}, async ({ mcpReq }) => {
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1 };
    await mcpReq.notify({ method: 'notifications/progress', params });
    if (!mcpReq.signal.aborted) await once(mcpReq.signal, 'abort');
    state.cancelled++;
    return say('too late');
  });
  server.registerTool('greet', {}, ({ mcpReq }) => {
    const requestedSchema = z.object({ name: z.string() });
    const given = acceptedContent(mcpReq.inputResponses, 'who', requestedSchema);
    if (given) return say(`hello ${given.name}`);
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Who?', requestedSchema }) } });
  });
  server.registerResource('note', 'note://é', {}, (uri) => ({ contents: [{ uri: uri.href, text: 'a note' }] }));
  return server;
}

/** Calls `wait`, and cancels it at its first progress. */
export function cancelOnProgress(call) {
  const cancel = new AbortController();
  return call({ signal: cancel.signal, onprogress: () => cancel.abort(new Error('enough')) });
}
