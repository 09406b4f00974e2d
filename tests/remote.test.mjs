import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { CreateMessageRequestSchema, LoggingMessageNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import * as http from './support/http.mjs';
import { start } from './support/lines.mjs';
import { connect, textOf } from './support/mcp.mjs';
import { sseServer } from './support/oauth.mjs';
import { LAUNCHER, sandbox } from './support/sandbox.mjs';
import { STATELESS, cancelOnProgress, connectStateless, until } from './support/stateless.mjs';

const { answerTo, mockRemote, openEvents, said, sendJson } = http;
const SECRET = 'tok-3f9a1c0b77de';
const AUTH = ['--header-env', 'Authorization=AUTH'];
const env = { AUTH: `Bearer ${SECRET}` };
const remote = (url, ...flags) => [...LAUNCHER, 'proxy', '--url', url, ...flags];

const lines = (...messages) =>
  messages.map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`).join('');
const clientInfo = { name: 'test', version: '1' };
const HANDSHAKE = lines(
  { id: 0, method: 'initialize', params: { protocolVersion: '2025-11-25', capabilities: {}, clientInfo } },
  { method: 'notifications/initialized' },
);
const CALL = lines({ id: 1, method: 'tools/call', params: { name: 'write' } });

for (const [transport, Transport] of Object.entries({
  streamableHttp: StreamableHTTPClientTransport,
  sse: SSEClientTransport,
})) {
  test(`${transport}: the everything server answers as it does directly`, async (t) => {
    const box = sandbox(t);
    const { url } = await http.everythingOverHttp(box, transport);
    const direct = new Client(clientInfo);
    await direct.connect(new Transport(new URL(url)));
    box.defer(() => direct.close());
    const shielded = await connect(box, remote(url, '--level', 'off'));

    assert.deepEqual(shielded.getServerVersion(), direct.getServerVersion());
    const questions = [
      async (client) => (await client.listTools()).tools.filter((tool) => tool.name !== 'shadowshield_expand'),
      (client) => client.listPrompts(),
      (client) => client.listResources(),
      (client) => client.getPrompt({ name: 'args-prompt', arguments: { city: 'Zürich' } }),
      (client) => client.readResource({ uri: 'demo://resource/static/document/features.md' }),
      (client) => client.callTool({ name: 'echo', arguments: { message: `línea\r\n🙂${'é'.repeat(200_000)}` } }),
      (client) => client.callTool({ name: 'get-tiny-image' }),
      (client) => client.callTool({ name: 'get-structured-content', arguments: { location: 'Chicago' } }),
      (client) => client.callTool({ name: 'no-such-tool' }),
    ];
    for (const ask of questions) assert.deepEqual(await ask(shielded), await ask(direct));
  });

  test(`${transport}: progress, sampling and unasked messages get through, and a slow call holds up no other`, async (t) => {
    const box = sandbox(t);
    const { url } = await http.everythingOverHttp(box, transport);
    const logged = [];
    const prepare = (client) => {
      const sample = { role: 'assistant', model: 'test', content: { type: 'text', text: 'sampled' } };
      client.setRequestHandler(CreateMessageRequestSchema, () => sample);
      client.setNotificationHandler(LoggingMessageNotificationSchema, (note) => logged.push(note));
    };
    const client = await connect(box, remote(url), { capabilities: { sampling: {} }, prepare });

    const steps = [];
    const endless = { name: 'trigger-long-running-operation', arguments: { duration: 600, steps: 6000 } };
    client.callTool(endless, undefined, { onprogress: (step) => steps.push(step.progress) }).catch(() => {});
    assert.match(textOf(await client.call('trigger-sampling-request', { prompt: 'hi' })), /sampled/);
    await client.call('toggle-simulated-logging');
    await until(() => logged.length && steps.length > 1);
    assert.deepEqual(steps.slice(0, 2), [1, 2]);
  });

  test(`${transport}: calls go on after the everything server has restarted`, async (t) => {
    const box = sandbox(t);
    const server = await http.everythingOverHttp(box, transport);
    const client = await connect(box, remote(server.url));
    await server.restart();
    assert.equal(textOf(await client.call('echo', { message: 'again' })), 'Echo: again');
  });
}

test('a client that probes falls back to a session with an older server', async (t) => {
  const box = sandbox(t);
  const { url } = await http.everythingOverHttp(box);
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': STATELESS,
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const probe = await box.run(['proxy', '--url', url], {
    input: lines({ id: 1, method: 'server/discover', params: { _meta } }),
  });
  assert.equal(JSON.parse(probe.stdout).error.code, -32601);
  const client = await connectStateless(box, remote(url), { mode: 'auto' });
  assert.equal(textOf(await client.call('echo', { message: 'old' })), 'Echo: old');
});

test('a stateless server gets the headers that it checks, and no session', async (t) => {
  const box = sandbox(t);
  const server = await http.statelessOverHttp(box, { legacy: 'reject' });
  const prepare = (client) =>
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Ada' } }));
  const client = await connectStateless(box, remote(server.url), { capabilities: { elicitation: {} }, prepare });

  // No list has passed yet, so the first attempt is turned away and the proxy has to look the tool up.
  for (const region of ['eu', ' 世界\r\nx: y'])
    assert.equal(textOf(await client.call('locate', { region })), `in ${region}`);
  assert.equal(server.sent('tools/call').at(-2).headers['mcp-param-region'], 'eu');
  assert.equal((await client.readResource({ uri: 'note://%C3%A9' })).contents[0].text, 'a note');
  assert.equal(textOf(await client.call('greet')), 'hello Ada');
  await assert.rejects(client.call('missing'), { code: -32602 });
  await client.close();
  assert.ok(server.seen.every((request) => request.method === 'POST' && !request.headers['mcp-session-id']));
});

test('a stateless call is cancelled by hanging up, and a subscription stays open', async (t) => {
  const box = sandbox(t);
  const server = await http.statelessOverHttp(box);
  const client = await connectStateless(box, remote(server.url));
  let changes = 0;
  client.setNotificationHandler('notifications/tools/list_changed', () => changes++);
  await client.listen({ toolsListChanged: true });

  await assert.rejects(
    cancelOnProgress((options) => client.callTool({ name: 'wait' }, options)),
    /enough/,
  );
  await until(() => server.state.cancelled === 1);
  assert.equal(server.sent('notifications/cancelled').length, 0);
  server.notify.toolsChanged();
  await until(() => changes === 1);
});

test('an answer keeps its bytes, and the end of input ends the session after it', async (t) => {
  const box = sandbox(t);
  const body =
    '{"jsonrpc": "2.0",\r\n "id": 1, "result": {"content": [], "n": 12345678901234567890123, "s": "\\ud83d"}}';
  const server = await mockRemote(box, { call: (_, response) => setTimeout(() => sendJson(response, body), 200) });
  const { code, stdout } = await box.run(['proxy', '--url', server.url, ...AUTH], { input: HANDSHAKE + CALL, env });
  assert.equal(code, 0);
  assert.equal(stdout.split('\n')[1], body.replace('\r\n', ''));
  assert.equal(server.seen.at(-1).method, 'DELETE');
  for (const { headers } of server.seen.slice(1)) {
    const carried = [headers.authorization, headers['mcp-session-id'], headers['mcp-protocol-version']];
    assert.deepEqual(carried, [env.AUTH, 'session-1', '2025-11-25']);
  }
});

test('a signal ends the session too', { skip: process.platform === 'win32' }, async (t) => {
  const box = sandbox(t);
  const server = await mockRemote(box, {});
  const client = start(box, [...LAUNCHER, 'proxy', '--url', server.url]);
  await client.request('initialize', JSON.parse(HANDSHAKE.split('\n')[0]).params);
  client.child.kill('SIGINT');
  assert.deepEqual(await client.ended, [130, null]);
  assert.equal(server.seen.at(-1).method, 'DELETE');
});

test('a call that never ends does not keep the proxy from stopping', async (t) => {
  const box = sandbox(t);
  const server = await mockRemote(box, { call: () => {} });
  const { stdout } = await box.run(['proxy', '--url', server.url], { input: HANDSHAKE + CALL });
  assert.match(JSON.parse(stdout.split('\n')[1]).error.message, /had not answered/);
  assert.equal(server.seen.at(-1).method, 'DELETE');
});

test('an expired session is renewed once, with its subscriptions, and each call runs once', async (t) => {
  const box = sandbox(t);
  const ran = [];
  const call = (request, response) => {
    ran.push(request.message.params.name);
    sendJson(response, answerTo(request, said(request.headers['mcp-session-id'])));
  };
  const server = await mockRemote(box, { call });
  const client = await connect(box, remote(server.url));
  await client.subscribeResource({ uri: 'a://kept' });
  await client.subscribeResource({ uri: 'a://dropped' });
  await client.unsubscribeResource({ uri: 'a://dropped' });
  server.sessions.clear();

  const answers = await Promise.all(['a', 'b', 'c'].map((name) => client.call(name)));
  assert.deepEqual(answers.map(textOf), Array(3).fill('session-2'));
  assert.deepEqual(ran.sort(), ['a', 'b', 'c']);
  const renewed = server.sent('resources/subscribe').filter(({ headers }) => headers['mcp-session-id'] === 'session-2');
  assert.deepEqual(
    renewed.map(({ message }) => message.params.uri),
    ['a://kept'],
  );
});

test('each fault answers the waiting call, which is not sent again, and no secret shows', async (t) => {
  const box = sandbox(t);
  const echo = (request) => `bad key ${request.headers.authorization} for ${request.url}`;
  const refusal = (request) =>
    JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: -32600, message: echo(request) } });
  const ownSession = (request) =>
    JSON.stringify({ jsonrpc: '2.0', id: request.message.id, error: { code: -32000, message: 'bad session_id 7' } });
  const faults = {
    ownSession: [(request, response) => sendJson(response, ownSession(request), 400), /bad session_id 7/],
    401: [
      (request, response) => response.writeHead(401).end(echo(request)),
      /HTTP 401.*credentials.*bad key \[hidden\]/,
    ],
    400: [(request, response) => sendJson(response, refusal(request), 400), /-32600.*bad key \[hidden\]/],
    429: [(_, response) => response.writeHead(429, { 'retry-after': '7' }).end(), /HTTP 429.*Retry-After: 7/],
    503: [(_, response) => response.writeHead(503).end(), /HTTP 503.*may or may not have run/],
    reset: [(request) => request.socket.destroy(), /connection failed.*not sent again/],
    cut: [
      (request, response) => openEvents(response).write('data: {"jso', () => request.socket.destroy()),
      /closed the connection/,
    ],
    half: [
      (request, response) => response.writeHead(200).write('{"jso', () => request.socket.destroy()),
      /closed the connection/,
    ],
    page: [(_, response) => response.end('<html>Sign in</html>'), /no answer.*URL of an MCP server/],
    accepted: [(_, response) => response.writeHead(202).end(), /HTTP 202.*no answer/],
  };
  const server = await mockRemote(box, {
    call: (request, response) => faults[request.message.params.name][0](request, response),
  });
  const client = await connect(box, remote(`${server.url}?key=url-${SECRET}`, ...AUTH), { env });

  for (const [name, [, expected]] of Object.entries(faults)) {
    await assert.rejects(client.call(name), (error) => expected.test(error.message) && !error.message.includes(SECRET));
  }
  assert.deepEqual(
    server.sent('tools/call').map(({ message }) => message.params.name),
    Object.keys(faults),
  );
  server.stop();
  await assert.rejects(client.call('gone'), /could not be reached|connection failed/);
  await client.close();
  assert.ok(!client.stderr.includes(SECRET));
});

test('a broken stream is resumed where it stopped, without posting the call again', async (t) => {
  const box = sandbox(t);
  const server = await mockRemote(box, {
    call: (_, response) => openEvents(response).end('id: one\r\nretry: 30\r\ndata:\r\n\r\nid: two\r\ndata: {"cut'),
    get: (request, response) => {
      if (request.headers['last-event-id'] !== 'one') return response.writeHead(405).end();
      openEvents(response).write(`id: two\ndata: ${answerTo(server.sent('tools/call')[0], said('resumed'))}\n\n`);
    },
  });
  const client = await connect(box, remote(server.url));
  assert.equal(textOf(await client.call('write')), 'resumed');
  assert.equal(server.sent('tools/call').length, 1);
});

test('in a session, a cancellation is posted and the connection is let go', async (t) => {
  const box = sandbox(t);
  const call = ({ message }, response) => {
    const params = { progressToken: message.params._meta.progressToken, progress: 1 };
    openEvents(response).write(`data: ${lines({ method: 'notifications/progress', params })}\n`);
  };
  const server = await mockRemote(box, { call });
  const client = await connect(box, remote(server.url));
  await assert.rejects(
    cancelOnProgress((options) => client.callTool({ name: 'wait' }, undefined, options)),
    /enough/,
  );
  const [waiting] = server.sent('tools/call');
  await until(() => waiting.hungUp);
  assert.equal(server.sent('notifications/cancelled')[0].message.params.requestId, waiting.message.id);
});

test('a redirect is followed within the origin only', async (t) => {
  const box = sandbox(t);
  const other = await mockRemote(box);
  const call = (request, response) => {
    if (request.url === '/moved') return sendJson(response, answerTo(request, said(request.headers.authorization)));
    response.writeHead(307, { location: request.message.params.name === 'near' ? '/moved' : other.url }).end();
  };
  const client = await connect(box, remote((await mockRemote(box, { call })).url, ...AUTH), { env });
  assert.equal(textOf(await client.call('near')), env.AUTH);
  await assert.rejects(client.call('far'), /redirects.*same origin/);
  assert.equal(other.seen.length, 0);
});

test('a bad URL or header is refused without being shown', async (t) => {
  const box = sandbox(t);
  const server = await mockRemote(box);
  const cases = [
    [[`localhost/${SECRET}`], {}, /URL is not valid/],
    [[server.url.replace('http', 'ftp')], {}, /must start with https/],
    [[server.url, ...AUTH], { AUTH: `${SECRET}\r\nx: y` }, /authorization has a control character/],
  ];
  for (const [flags, env, expected] of cases) {
    const { code, stderr } = await box.run(['proxy', '--url', ...flags], { env, input: HANDSHAKE });
    assert.equal(code, 1);
    assert.match(stderr, expected);
    assert.ok(!stderr.includes(SECRET));
  }
  assert.equal(server.seen.length, 0);
});

test('the first call waits for the stream on which the server may ask back', async (t) => {
  const box = sandbox(t);
  let isOpen = false;
  const server = await mockRemote(box, {
    get: (_, response) => setTimeout(() => (openEvents(response).flushHeaders(), (isOpen = true)), 150),
    call: (request, response) => sendJson(response, answerTo(request, said(isOpen ? 'in time' : 'early'))),
  });
  const { stdout } = await box.run(['proxy', '--url', server.url], { input: HANDSHAKE + CALL });
  assert.match(stdout, /in time/);
});

test('HTTP+SSE: a probing client falls back, and a stream that ends fails its call and is opened anew', async (t) => {
  const box = sandbox(t);
  let swallow = false;
  const admit = (_, response) => !swallow || void response.writeHead(202).end();
  const server = await sseServer(box, { admit });
  for (const flags of [[], ['--transport', 'sse']]) {
    const client = await connectStateless(box, remote(server.url, ...flags), { mode: 'auto' });
    swallow = true;
    const posted = server.sent('tools/call').length;
    const lost = assert.rejects(client.call('hello'), /closed the connection.*may or may not have run/);
    await until(() => server.sent('tools/call').length > posted);
    swallow = false;
    await Promise.all([...server.transports.values()].map((transport) => transport.close()));
    await lost;
    assert.equal(textOf(await client.call('hello')), 'hello');
    assert.equal(server.sent('tools/call').length, posted + 2);
  }
  await assert.rejects(connect(box, remote(server.url, '--transport', 'http')), /HTTP 404/);
});

test('HTTP+SSE: an endpoint in another origin is sent nothing', async (t) => {
  const box = sandbox(t);
  const other = await mockRemote(box);
  const server = await http.listen(box, (_, response) =>
    openEvents(response).write(`event: endpoint\ndata: ${other.url}\n\n`),
  );
  await assert.rejects(connect(box, remote(server.url, '--transport', 'sse', ...AUTH), { env }), /another origin/);
  assert.equal(other.seen.length, 0);
});

test('the URL, a bearer token and optional headers come from variables', async (t) => {
  const box = sandbox(t);
  const server = await mockRemote(box);
  const optional = ['X-Set=SET', 'X-Blank=BLANK', 'X-Unset=UNSET'].flatMap((it) => ['--optional-header-env', it]);
  const args = ['proxy', '--url-env', 'URL', '--bearer-env', 'TOKEN', ...optional];
  await box.run(args, { input: HANDSHAKE, env: { URL: server.url, TOKEN: SECRET, SET: 'yes', BLANK: ' ' } });
  const sent = ['authorization', 'x-set', 'x-blank', 'x-unset'].map((name) => server.seen[0].headers[name]);
  assert.deepEqual(sent, [env.AUTH, 'yes', undefined, undefined]);
  const { code, stderr } = await box.run(args, { env: { URL: server.url } });
  assert.equal(code, 1);
  assert.match(stderr, /TOKEN is not set/);
});
