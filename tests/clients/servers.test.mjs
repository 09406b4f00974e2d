// What real clients make of `serve`, the gateway and a server that wants a sign-in.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { oauthServer, signIn } from '../support/oauth.mjs';
import { EXECUTABLE, ROOT, sandbox } from '../support/sandbox.mjs';
import { CLIENTS, claudeCode, codex } from './support/clients.mjs';
import { converse } from './support/converse.mjs';

const entry = (...args) => ({ command: EXECUTABLE, args });
const READ_ONLY = { inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };

for (const client of CLIENTS) {
  test(`${client.title}: the model is told how to sign in, and the server works after that`, async (t) => {
    const box = sandbox(t);
    const server = await oauthServer(box, { tools: [{ name: 'search', ...READ_ONLY }] });
    client.configure(box, { shop: entry('proxy', '--name', 'shop', '--url', server.url) });
    const call = async (tool) => (await converse(client, box, [client.mcpCall('shop', tool, {})])).results.join();

    assert.match(await call('shadowshield_sign_in'), /needs a sign-in.*shadowshield-mcp login shop/s);
    assert.equal((await signIn(box, ['shop'])).code, 0);
    const found = await call('search');
    assert.equal(server.sent('tools/call').length, 1, found);
  });
}

test('Codex: `path` reads within the project, and nowhere else', async (t) => {
  const box = sandbox(t);
  codex.configure(box, { shadowshield: entry('serve') });
  box.write('data.json', '{"inside": 1}');
  const paths = ['data.json', box.write('../elsewhere.json', '{"outside": 1}')];
  const calls = paths.map((path) => codex.mcpCall('shadowshield', 'shadowshield_compress_output', { path }));
  const { results } = await converse(codex, box, calls);
  assert.match(results[0], /inside/);
  assert.match(results[1], /allowedFolders/);
});

test('Claude Code: the model reads the instructions of the gateway’s servers', async (t) => {
  const box = sandbox(t);
  const plain = { command: process.execPath, args: [join(ROOT, 'tests/support/downstream.mjs'), 'plain'] };
  const list = box.write('list.json', JSON.stringify({ mcpServers: { plain } }));
  claudeCode.configure(box, { shadowshield: entry('serve', '--downstream', list) });
  const { requests } = await converse(claudeCode, box, [claudeCode.mcpCall('shadowshield', 'mirror', {})]);
  assert.match(JSON.stringify(requests.at(-1)), /Be plain\./);
});
