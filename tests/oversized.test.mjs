import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { listen, mockRemote, openEvents, said } from './support/http.mjs';
import { EXECUTABLE, ROOT, sandbox } from './support/sandbox.mjs';
import { STATELESS, until } from './support/stateless.mjs';

// Three times the limit, so that a process which held the message would show it.
const BYTES = 192 << 20;
const HELLO = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
const FILLER = Buffer.alloc(BYTES, 'X');

/** Writes `message` with `bytes` of filler for its "FILLER". Strings of that length would make the tests slow. */
function write(stream, message, bytes = 0) {
  const [before, after = ''] = JSON.stringify(message).split('FILLER');
  for (const part of [before, FILLER.subarray(0, bytes), after]) stream.write(part);
}

function answer({ message: { id, params } }, stream, before, after) {
  stream.write(before);
  write(stream, { result: said('FILLER'), jsonrpc: '2.0', id }, params?.arguments?.bytes);
  stream.write(after);
  return stream;
}

/** The messages on a stream, each with the bytes of filler that it had. */
async function* messages(stream) {
  let [line, filler] = ['', 0];
  for await (const chunk of stream) {
    const rest = chunk.equals(FILLER.subarray(0, chunk.length)) ? '' : String(chunk).replace(/X+/g, '');
    [line, filler] = [line + rest, filler + chunk.length - rest.length];
    if (!line.endsWith('\n')) continue;
    yield { ...JSON.parse(line), filler };
    [line, filler] = ['', 0];
  }
}

/** One request at a time. */
function start(box, args) {
  const child = spawn(EXECUTABLE, args, { env: box.env, stdio: ['pipe', 'pipe', 'inherit'] });
  box.defer(() => (child.stdin.end(), once(child, 'exit')));
  const lines = messages(child.stdout);
  const memory = (key) => readFileSync(`/proc/${child.pid}/status`, 'utf8').match(`${key}:\\s+(\\d+)`)[1] * 1024;
  let id = 100;
  return {
    async ask(method, params, bytes) {
      write(child.stdin, { method, params, jsonrpc: '2.0', id: ++id }, bytes);
      child.stdin.write('\n');
      const message = (await lines.next()).value;
      assert.equal(message.id, id);
      return message;
    },
    memory,
    assertNeverHeldIt() {
      if (process.platform !== 'linux') return;
      const peak = memory('VmHWM');
      assert.ok(peak < BYTES, `peak ${peak >> 20} MB`);
    },
  };
}

async function oldServer(box) {
  let stream;
  return listen(box, (request, response) => {
    if (request.method === 'GET') return (stream = openEvents(response)).write('event: endpoint\ndata: /post\n\n');
    response.writeHead(202).end();
    answer(request, stream, 'data: ', '\n\n');
  });
}

function gateway(box) {
  const large = { command: process.execPath, args: [join(ROOT, 'tests/support/downstream.mjs'), 'large'] };
  return ['serve', '--wait', '60', '--downstream', box.write('list.json', JSON.stringify({ mcpServers: { large } }))];
}

const remote = async (box, call) => ['proxy', '--url', (await mockRemote(box, { call })).url];
const ways = {
  'as JSON': (box) => remote(box, (request, response) => answer(request, response, '', '').end()),
  'as an event': (box) =>
    remote(box, (request, response) => answer(request, openEvents(response), 'data: ', '\n\n').end()),
  'over HTTP+SSE': async (box) => ['proxy', '--transport', 'sse', '--url', (await oldServer(box)).url],
  'through the gateway': gateway,
};

for (const [way, command] of Object.entries(ways)) {
  test(`an answer over the limit passes whole ${way}, without being held`, async (t) => {
    const box = sandbox(t);
    const client = start(box, await command(box));
    const isStateless = command === gateway;
    const _meta = {
      'io.modelcontextprotocol/protocolVersion': STATELESS,
      'io.modelcontextprotocol/clientCapabilities': {},
    };
    if (!isStateless) await client.ask('initialize', HELLO);
    for (const bytes of [BYTES, 3]) {
      const { result, filler } = await client.ask('tools/call', {
        name: 'large',
        arguments: { bytes },
        ...(isStateless && { _meta }),
      });
      assert.deepEqual([result.content, filler], [said('').content, bytes]);
      assert.equal(result.resultType, isStateless ? 'complete' : undefined);
      if (bytes === BYTES) client.assertNeverHeldIt();
    }
  });
}

for (const [name, command] of Object.entries({ serve: () => ['serve'], 'proxy --url': remote })) {
  test(`${name} refuses a request over the limit by its id, and goes on`, async (t) => {
    const box = sandbox(t);
    const client = start(box, await command(box));
    await client.ask('initialize', HELLO);
    const call = { name: 'shadowshield_compress_output', arguments: { text: 'FILLER' } };
    assert.match((await client.ask('tools/call', call, BYTES)).error.message, /over the limit of \d+ MB/);
    client.assertNeverHeldIt();
    assert.deepEqual((await client.ask('ping')).result, {});
  });
}

for (const way of ['as JSON', 'through the gateway']) {
  test(
    `large answers within the limit leave no memory behind: ${way}`,
    { skip: process.platform !== 'linux' },
    async (t) => {
      const box = sandbox(t, { level: 'off' });
      const client = start(box, await ways[way](box));
      await client.ask('initialize', HELLO);
      const bytes = 10 << 20;
      // glibc gives the first one back by itself.
      for (const name of Array(3).fill('large')) await client.ask('tools/call', { name, arguments: { bytes } });
      assert.ok(client.memory('VmHWM') < 20 * bytes);
      await until(() => client.memory('RssAnon') < bytes);
    },
  );
}
