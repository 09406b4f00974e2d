// The library, through `import` and `require`, and `shield()` with both generations of the SDK.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { Client } from '@modelcontextprotocol/client';
import { InMemoryTransport, McpServer } from '@modelcontextprotocol/server';
import * as library from 'shadowshield-mcp';
import { statsOf } from './support/ledger.mjs';
import { connect, handleIn, textOf, tokens } from './support/mcp.mjs';
import { prose, records } from './support/samples.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';
import { connectStateless } from './support/stateless.mjs';

const { compress, countTokens, expand, fingerprint, shield, stats } = library;
const TYPES = readFileSync(join(ROOT, 'index.d.ts'), 'utf8');

function inProcess(t) {
  const box = sandbox(t);
  process.env.SHADOWSHIELD_HOME = box.data;
  // It waits for the ledger, which would otherwise write after the folder is gone.
  box.defer(stats);
  return box;
}

test('import and require give exactly the declared functions', () => {
  const declared = [...TYPES.matchAll(/^export declare function (\w+)/gm)].map(([, name]) => name).sort();
  assert.deepEqual(Object.keys(createRequire(import.meta.url)('shadowshield-mcp')).sort(), declared);
  for (const name of declared) assert.equal(typeof library[name], 'function', name);
});

test('countTokens agrees with another tokenizer, and fingerprint ignores key order and _meta', () => {
  for (const text of ['', records(200), prose(300), 'é😀 <|endoftext|>']) assert.equal(countTokens(text), tokens(text));
  assert.equal(
    fingerprint('a', { x: 1, y: [{ p: 1, q: 2 }] }),
    fingerprint('a', { y: [{ q: 2, p: 1 }], _meta: {}, x: 1 }),
  );
  assert.notEqual(fingerprint('a', { x: 1 }), fingerprint('a', { x: '1' }));
  assert.notEqual(fingerprint('a'), fingerprint('b'));
});

test('compress, expand and stats work together', async (t) => {
  const box = inProcess(t);
  const { text, tokensBefore, tokensAfter, handle } = compress(records(40), { drop: ['owner'] });
  assert.deepEqual([tokensBefore, tokensAfter], [tokens(records(40)), tokens(text)]);
  assert.doesNotMatch(text, /octo/);
  assert.equal(expand(handle), records(40));
  assert.equal(expand(handle, { path: '/3/owner/login' }), 'octo');
  assert.equal(compress('plain').handle, undefined);

  const report = stats();
  assert.deepEqual(report, await statsOf(box));
  for (const key of [report, report.byTool[0], report.recent[0]].flatMap(Object.keys)) {
    assert.match(TYPES, new RegExp(`^  ${key}\\??:`, 'm'));
  }
});

test('bad arguments throw errors with a code', (t) => {
  inProcess(t);
  const cyclic = {};
  cyclic.self = cyclic;
  for (const call of [
    () => countTokens(),
    () => countTokens(5),
    () => fingerprint('a', cyclic),
    () => fingerprint('a', 1n),
    () => compress({}),
    () => compress('\ud800'),
    () => compress('{}', 'lossless'),
    () => compress('{}', { level: 'most' }),
    () => compress('{}', { levle: 'off' }),
    () => compress('{}', { maxTokens: -1 }),
    () => expand('nonsense'),
    () => shield({}),
    () => shield(InMemoryTransport.createLinkedPair()[0], { budget: 'large' }),
  ]) {
    assert.throws(call, { code: 'SHADOWSHIELD_INVALID_ARGUMENT' }, String(call));
  }
  assert.throws(() => expand('ss:0123456789ab'), { code: 'SHADOWSHIELD_UNKNOWN_HANDLE' });
});

test("it works in worker threads, with each worker's own data folder", async (t) => {
  const source = `
    const { parentPort, workerData } = require('node:worker_threads');
    parentPort.postMessage(require(${JSON.stringify(ROOT)}).compress(workerData).handle);
  `;
  await Promise.all(
    [1, 2, 3].map(async (salt) => {
      const box = sandbox(t);
      const worker = new Worker(source, { eval: true, workerData: records(40, salt), env: box.env });
      const [[handle]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
      assert.equal((await box.run(['expand', handle])).stdout, records(40, salt));
    }),
  );
});

test('the example server gives tables to known clients and valid JSON to others', async (t) => {
  const box = sandbox(t);
  const server = [process.execPath, join(ROOT, 'examples/node-server/server.mjs')];
  const [known, unknown] = await Promise.all(['cursor-vscode', 'script'].map((name) => connect(box, server, { name })));
  assert.deepEqual(
    (await known.listTools()).tools.map((tool) => tool.name),
    ['list_time_zones', 'shadowshield_expand'],
  );
  const short = textOf(await known.call('list_time_zones'));
  const original = textOf(await known.call('shadowshield_expand', { handle: handleIn(short) }));
  assert.ok(tokens(short) < tokens(original) / 2);
  assert.ok(tokens(textOf(await known.call('list_time_zones'))) <= 60);

  const { content } = await unknown.call('list_time_zones');
  assert.equal(JSON.parse(content[0].text).length, JSON.parse(original).length);
  await known.close();
  assert.equal(box.events().find((event) => event.mechanism === 'dedup').server, 'time-zones');
});

test('shield takes options, with SDK 2', async (t) => {
  const box = inProcess(t);
  const server = new McpServer({ name: 'issues', version: '1' });
  server.registerTool('list', {}, () => ({ content: [{ type: 'text', text: records(40) }] }));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await server.connect(shield(far, { format: 'compact', tools: { 'l*': { keep: ['title'] } } }));
  const client = new Client({ name: 'script', version: '1' });
  box.defer(() => client.close());
  await client.connect(near);
  const text = textOf(await client.callTool({ name: 'list' }));
  assert.ok(text.includes('Entry 273') && !text.includes('octo'));
  assert.equal(
    textOf(await client.callTool({ name: 'shadowshield_expand', arguments: { handle: handleIn(text) } })),
    records(40),
  );
});

test('shield serves the stateless protocol', async (t) => {
  const box = sandbox(t);
  const source = `
    const load = require('node:module').createRequire(${JSON.stringify(join(ROOT, 'package.json'))});
    const [{ McpServer }, { StdioServerTransport, serveStdio }] = ['', '/stdio'].map((part) => load('@modelcontextprotocol/server' + part));
    serveStdio(() => {
      const server = new McpServer({ name: 'issues', version: '1' });
      server.registerTool('list', {}, () => ({ content: [{ type: 'text', text: process.argv[1] }] }));
      return server;
    }, { transport: load('shadowshield-mcp').shield(new StdioServerTransport()) });
  `;
  const client = await connectStateless(box, [process.execPath, '-e', source, records(60)], { name: 'cursor' });
  await client.listTools();
  const handle = handleIn(textOf(await client.call('list')));
  assert.equal(textOf(await client.call('shadowshield_expand', { handle })), records(60));
});

test('a large result leaves the event loop free while it is shortened', async (t) => {
  inProcess(t);
  const sent = [];
  const transport = { start() {}, send: async (message) => void sent.push(message) };
  const shielded = shield(transport, { format: 'compact', budget: 0 });
  transport.onmessage({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'list' } });
  const sending = shielded.send({
    jsonrpc: '2.0',
    id: 1,
    result: { content: [{ type: 'text', text: records(10_000) }] },
  });
  await new Promise(setImmediate);
  assert.deepEqual(sent, []);
  await sending;
  assert.match(textOf(sent[0].result), /\(10000 rows\)/);
});

test('lazy works when each request has a transport and a server of its own', async (t) => {
  inProcess(t);
  async function call(name, input) {
    const server = new McpServer({ name: 'issues', version: '1' });
    const answer = (text) => () => ({ content: [{ type: 'text', text }] });
    server.registerTool('list', { annotations: { readOnlyHint: true } }, answer('listed'));
    server.registerTool('close', {}, answer('closed'));
    const [near, far] = InMemoryTransport.createLinkedPair();
    await server.connect(shield(far, { lazy: true }));
    const answered = new Promise((resolve) => (near.onmessage = resolve));
    await near.send({ jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name, arguments: input } });
    return textOf((await answered).result);
  }
  assert.match(await call('search_tools', { query: 'list' }), /"callWith":"call_read_tool"/);
  assert.equal(await call('call_read_tool', { name: 'list' }), 'listed');
  assert.match(await call('call_read_tool', { name: 'close' }), /not known to be read-only/);
  assert.equal(await call('call_write_tool', { name: 'close' }), 'closed');
});
