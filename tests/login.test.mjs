import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { mockRemote, statelessOverHttp } from './support/http.mjs';
import { connect, textOf } from './support/mcp.mjs';
import { freePorts, oauthServer, sdkExampleServer, signIn, sseServer } from './support/oauth.mjs';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';
import { connectStateless, until } from './support/stateless.mjs';

const proxy = (url, name = 'tracker') => [EXECUTABLE, 'proxy', '--name', name, '--url', url];
const toolNames = async (client) => (await client.listTools()).tools.map((tool) => tool.name);
const files = (folder) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? files(join(folder, entry.name)) : join(folder, entry.name),
  );
const stored = (box) => files(join(box.data, 'sign-ins')).filter((file) => file.endsWith('.json'));

async function succeeds(signingIn) {
  const outcome = await signingIn;
  assert.equal(outcome.code, 0, outcome.output);
  return outcome;
}

async function signedIn(t, options) {
  const box = sandbox(t);
  const server = await oauthServer(box, options);
  await succeeds(signIn(box, ['--url', server.url]));
  return { box, server, state: server.state };
}

test('the official SDK’s OAuth example works from the first refusal to the logout, without a restart', async (t) => {
  const box = sandbox(t);
  const { url } = await sdkExampleServer(box);
  let changes = 0;
  const prepare = (client) => client.setNotificationHandler(ToolListChangedNotificationSchema, () => void changes++);
  const client = await connect(box, proxy(url), { prepare });
  assert.match((await client.listTools()).tools[0].description, /shadowshield-mcp login tracker`/);
  await assert.rejects(client.call('greet', { name: 'Ada' }), /needs a sign-in.*shadowshield-mcp login tracker`/);

  const { link, page } = await succeeds(signIn(box, ['tracker']));
  assert.match(await page.text(), /is signed in/);
  assert.equal(link.searchParams.get('resource'), url);
  await assert.rejects(fetch(link.searchParams.get('redirect_uri')));
  assert.equal(textOf(await client.call('greet', { name: 'Ada' })), 'Hello, Ada!');
  await until(() => changes);
  assert.ok((await toolNames(client)).includes('greet'));

  assert.match((await box.run(['logout', 'tracker'])).stdout, /Signed out/);
  await assert.rejects(client.call('greet', { name: 'Bob' }), /login tracker/);
});

test('the gateway signs in by a name in its list, over either transport and in either era', async (t) => {
  const box = sandbox(t, {});
  const old = await oauthServer(box, { serve: sseServer });
  const stateless = await oauthServer(box, {
    serve: (_, { admit }) => statelessOverHttp(box, { legacy: 'reject' }, admit),
  });
  const mcpServers = { old: { type: 'sse', url: old.url }, stateless: { url: stateless.url } };
  writeFileSync(join(box.data, 'downstream.json'), JSON.stringify({ mcpServers }));
  await succeeds(signIn(box, ['stateless']));
  const client = await connect(box, [EXECUTABLE, 'serve', '--wait', '60']);
  assert.equal(textOf(await client.call('locate', { region: 'eu' })), 'in eu');
  await assert.rejects(client.call('shadowshield_sign_in'), /login old`/);

  await succeeds(signIn(box, ['old']));
  assert.match(textOf(await client.call('shadowshield_sign_in')), /Signed in/);
  assert.equal(textOf(await client.call('hello')), 'hello');
});

test('a client that probes first stays connected, and hears of the sign-in unasked', async (t) => {
  const box = sandbox(t);
  const server = await oauthServer(box, { tools: [{ name: 'search', inputSchema: { type: 'object' } }] });
  const client = await connectStateless(box, [EXECUTABLE, 'proxy', '--url', server.url], { mode: 'auto' });
  let changes = 0;
  client.setNotificationHandler('notifications/tools/list_changed', () => void changes++);
  await assert.rejects(client.call('search'), (error) => error.message.includes(`login --url ${server.url}\``));
  await succeeds(signIn(box, ['--url', `${server.url}/`]));
  await until(() => changes);
  assert.ok((await toolNames(client)).includes('search'));
  await client.call('search');
  await client.close();
  assert.equal(box.events().findLast((event) => event.tool === 'search').server, 'mock');
});

test('a server that turns out to be only stateless says to reconnect, and then works', async (t) => {
  const box = sandbox(t);
  const serve = (_, { admit }) => statelessOverHttp(box, { legacy: 'reject' }, admit);
  const { url } = await oauthServer(box, { serve });
  const open = () => connectStateless(box, proxy(url), { mode: 'auto' });
  const early = await open();
  await succeeds(signIn(box, ['tracker']));
  await assert.rejects(early.call('shadowshield_sign_in'), /accepts the sign-in.*reconnect/);
  assert.equal(textOf(await (await open()).call('locate', { region: 'eu' })), 'in eu');
});

test('proxies that find the token expired together refresh it once', async (t) => {
  const { box, server, state } = await signedIn(t);
  const clients = await Promise.all([1, 2, 3, 4].map(() => connect(box, proxy(server.url))));
  for (const round of [1, 2]) {
    state.access.clear();
    await Promise.all(clients.flatMap((client) => [client.call('a'), client.call('b')]));
    assert.equal(state.refreshes, round);
  }
});

test('a token is refreshed before it expires', async (t) => {
  const box = sandbox(t);
  const server = await oauthServer(box);
  server.state.expiresIn = 1;
  await succeeds(signIn(box, ['--url', server.url]));
  const client = await connect(box, proxy(server.url));
  await until(async () => (await client.call('a')) && server.state.refreshes);
});

test('a refresh that fails costs nothing, a revoked sign-in names the command, and no token shows', async (t) => {
  const call = (request, response) =>
    request.message.params.name === 'echo'
      ? response.writeHead(500).end(request.headers.authorization)
      : response.end(JSON.stringify({ jsonrpc: '2.0', id: request.message.id, result: { content: [] } }));
  const { box, server, state } = await signedIn(t, { call });
  const client = await connect(box, proxy(server.url));
  const failure = () => client.call('a').then(assert.fail, (error) => error.message);
  const said = [await client.call('echo').catch((error) => error.message)];
  assert.match(said[0], /Bearer \[hidden\]/);

  state.access.clear();
  state.isDown = true;
  said.push(await failure());
  assert.match(said[1], /could not be refreshed.*Try again/);
  state.isDown = false;
  await client.call('a');

  server.revoke();
  assert.match(await failure(), /expired or was revoked.*login tracker`/);
  said.push((await succeeds(signIn(box, ['tracker']))).output);
  await client.call('a');
  await client.close();

  const [file] = stored(box);
  if (process.platform !== 'win32') assert.equal(statSync(file).mode & 0o777, 0o600);
  const others = files(box.root).filter((other) => other !== file);
  const everything = [...said, client.stderr, ...others.map((other) => readFileSync(other, 'latin1'))].join();
  assert.ok(readFileSync(file, 'utf8').includes(state.issued.at(-1)));
  assert.ok(state.issued.every((token) => !everything.includes(token)));
});

test('a token goes only to the URL that it was issued for, and never in place of the entry’s own key', async (t) => {
  const { box, server } = await signedIn(t);
  const before = server.seen.length;
  for (const url of [`${server.url}/other`, `${server.url}?tenant=2`])
    await assert.rejects((await connect(box, proxy(url))).call('a'), /needs a sign-in/);
  const withKey = connect(box, [...proxy(server.url), '--bearer-env', 'KEY'], { env: { KEY: 'wrong-key' } });
  await assert.rejects(withKey, /HTTP 401.*Check the credentials/);
  const sent = new Set(server.seen.slice(before).map(({ headers }) => headers.authorization));
  assert.deepEqual(sent, new Set([undefined, 'Bearer wrong-key']));
  assert.ok(stored(box).every((file) => !readFileSync(file, 'utf8').includes('tenant')));
});

test('a call that needs more scope says so, and the next sign-in asks for it beside the old', async (t) => {
  const { box, server, state } = await signedIn(t);
  const client = await connect(box, proxy(server.url));
  state.neededScope = 'write';
  await assert.rejects(client.call('a'), /more permissions for this \(write\).*login tracker`/);
  const { link } = await succeeds(signIn(box, ['tracker']));
  assert.deepEqual(link.searchParams.get('scope').split(' ').sort(), ['read', 'write']);
  await client.call('a');
});

test('a sign-in that goes wrong says why, and leaves the last one working', async (t) => {
  const { box, server, state } = await signedIn(t);
  const before = readFileSync(stored(box)[0], 'utf8');
  const faults = [
    [{ redirect: { state: 'other' } }, /wrong `state`/],
    [{ redirect: { iss: 'https://other.example' } }, /issuer https:\/\/other.example, but should come from/],
    [{ metadata: { issuer: 'https://other.example' } }, /issuer https:\/\/other.example, but should come from/],
    [
      { redirect: { iss: null }, metadata: { authorization_response_iss_parameter_supported: true } },
      /missing.*issuer/,
    ],
    [{ redirect: { code: null, error: 'access_denied' } }, /refused: access_denied/],
    [{ redirect: { code: 'made-up' } }, /invalid_grant/],
    [{ metadata: { code_challenge_methods_supported: ['plain'] } }, /PKCE/],
    [{ metadata: { authorization_endpoint: 'file:///sign-in' } }, /needs HTTPS/],
    [{ metadata: { registration_endpoint: null } }, /--client-id/],
  ];
  for (const [fault, expected] of faults) {
    Object.assign(state, { redirect: {}, metadata: {} }, fault);
    const { code, output } = await signIn(box, ['--url', server.url]);
    assert.equal(code, 1, output);
    assert.match(output, expected);
  }
  state.metadata = {};
  const abandoned = await signIn(box, ['--url', server.url, '--timeout', '0'], { open: () => {} });
  assert.equal(abandoned.code, 1);
  assert.match(abandoned.output, /nothing was changed: nobody finished the sign-in/);
  assert.equal(readFileSync(stored(box)[0], 'utf8'), before);
  await (await connect(box, proxy(server.url))).call('a');
});

test('a client that the user gives serves for refreshes and later sign-ins, and an address can be pasted', async (t) => {
  const box = sandbox(t);
  const server = await oauthServer(box);
  const [port] = await freePorts(1);
  server.state.metadata = { registration_endpoint: null };
  server.state.clients.set('mine', { secret: 'hush-hush', redirect_uris: [`http://localhost:${port}/callback`] });
  const given = ['--client-id', 'mine', '--client-secret-env', 'SECRET', '--callback-port', port];
  await succeeds(signIn(box, ['--url', server.url, ...given], { env: { SECRET: 'hush-hush' } }));
  server.state.access.clear();
  await (await connect(box, proxy(server.url))).call('a');

  const open = async (link, child) =>
    child.stdin.write(`${(await fetch(link, { redirect: 'manual' })).headers.get('location')}\n`);
  await succeeds(signIn(box, ['--url', server.url], { open }));
  const refreshToken = server.state.issued.at(-1);
  await box.run(['logout', '--url', server.url]);
  assert.deepEqual([stored(box), server.state.refresh.has(refreshToken)], [[], false]);
});

test('a name is looked up in the clients’ configs, and one that is unknown or unclear is refused', async (t) => {
  const box = sandbox(t);
  const [first, second] = [await oauthServer(box), await oauthServer(box)];
  const list = (url) => JSON.stringify({ mcpServers: { tracker: { type: 'http', url } } });
  assert.match((await signIn(box, ['tracker'])).output, /no remote server is called tracker.*--url/);
  writeFileSync(join(box.home, '.claude.json'), list('${TRACKER}'));
  const env = { TRACKER: first.url };
  await succeeds(signIn(box, ['tracker'], { env }));
  box.write('.mcp.json', list(second.url));
  assert.match((await signIn(box, ['tracker'], { env })).output, /several servers are called tracker.*--url/);
});

test('a server without OAuth needs no sign-in, or says that it wants a key', async (t) => {
  const box = sandbox(t);
  for (const { url } of [await mockRemote(box), await sseServer(box)])
    assert.match((await succeeds(signIn(box, ['--url', url]))).output, /asks for no sign-in/);
  const keyed = await mockRemote(box, { admit: (_, response) => void response.writeHead(401).end() });
  await assert.rejects(connect(box, proxy(keyed.url)), /HTTP 401.*Check the credentials/);
  assert.ok(!existsSync(join(box.data, 'sign-ins')));
});
