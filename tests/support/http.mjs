// Servers on loopback for the tests of remote servers: real ones, and a mock for faults.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createMcpHandler } from '@modelcontextprotocol/server';
import { realServer } from './mcp.mjs';
import { statelessServer } from './stateless.mjs';

/** Serves `handle(request, response)`; `request.text` is the body, and `seen` lists the requests so far. */
export async function listen(box, handle) {
  const seen = [];
  const server = createServer(async (request, response) => {
    request.text = await text(request);
    request.message = /^[{[]/.test(request.text) ? JSON.parse(request.text) : {};
    response.on('close', () => (request.hungUp = !response.writableEnded));
    seen.push(request);
    await handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => server.close().closeAllConnections();
  box.defer(stop);
  const sent = (method) => seen.filter((request) => request.message.method === method);
  return { url: `http://127.0.0.1:${server.address().port}/mcp`, seen, sent, stop };
}

// The everything server would listen on every interface, and cannot be asked for a free port.
const ON_LOOPBACK = `
  import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, Number(process.env.PORT), '127.0.0.1', () => process.send(this.address().port));
  };`;

/** The real everything server. `restart` makes it forget its sessions. */
export async function everythingOverHttp(box, transport = 'streamableHttp') {
  const [node, ...args] = realServer('everything', transport);
  let child;
  async function start(port) {
    const options = { env: { ...box.env, PORT: port }, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] };
    child = spawn(node, ['--import', `data:text/javascript,${encodeURIComponent(ON_LOOPBACK)}`, ...args], options);
    return (await once(child, 'message'))[0];
  }
  const stop = () => child.kill('SIGKILL') && once(child, 'exit');
  box.defer(stop);
  const port = await start(0);
  return {
    url: `http://127.0.0.1:${port}/${transport === 'sse' ? 'sse' : 'mcp'}`,
    restart: () => stop().then(() => start(port)),
  };
}

/** The official SDK's handler for the stateless protocol, which checks every mirrored header. */
export async function statelessOverHttp(box, options, admit = () => true) {
  const state = { cancelled: 0 };
  const handler = createMcpHandler(() => statelessServer(state), options);
  box.defer(() => handler.close());
  const server = await listen(box, async (request, response) => {
    if (!admit(request, response)) return;
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    const init = { method: request.method, headers: request.headers, body: request.text || undefined };
    const answer = await handler.fetch(new Request(server.url, { ...init, signal: hangUp.signal }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers));
    if (answer.body) Readable.fromWeb(answer.body).pipe(response);
    else response.end();
  });
  return { ...server, state, notify: handler.notify };
}

export const answerTo = (request, result) => JSON.stringify({ jsonrpc: '2.0', id: request.message.id, result });
export const said = (words) => ({ content: [{ type: 'text', text: words }] });
export const sendJson = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(body);
export const openEvents = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

/**
 * A server with sessions, whose `tools/call` and GET are the test's. `admit` may turn a request away, and
 * `sessions.clear()` expires them.
 */
export async function mockRemote(box, options = {}) {
  const { call, get = (_, response) => response.writeHead(405).end(), admit = () => true, tools = [] } = options;
  const sessions = new Set();
  let opened = 0;
  const server = await listen(box, (request, response) => {
    if (!admit(request, response)) return;
    const { id, method, params } = request.message;
    if (method === 'initialize') {
      const session = `session-${++opened}`;
      sessions.add(session);
      const serverInfo = { name: 'mock', version: '1' };
      const capabilities = { tools: {}, logging: {}, resources: { subscribe: true } };
      const result = { protocolVersion: params.protocolVersion, capabilities, serverInfo };
      return sendJson(response, answerTo(request, result), 200, { 'mcp-session-id': session });
    }
    const session = request.headers['mcp-session-id'];
    if (!sessions.has(session)) return response.writeHead(session ? 404 : 400).end();
    if (request.method === 'GET') return get(request, response);
    if (id === undefined || !method) return response.writeHead(202).end();
    const lists = { 'tools/list': { tools }, 'resources/list': { resources: [] } };
    if (method !== 'tools/call') return sendJson(response, answerTo(request, lists[method] ?? {}));
    return call ? call(request, response) : sendJson(response, answerTo(request, said(session)));
  });
  return { ...server, sessions };
}
