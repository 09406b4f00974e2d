// The official SDK client and real servers, with the proxy between them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { CreateMessageRequestSchema, ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { connect, handleIn, proxied, realServer, textOf, tokens } from './support/mcp.mjs';
import { gitServer, needs } from './support/programs.mjs';
import { records } from './support/samples.mjs';
import { sandbox } from './support/sandbox.mjs';
import { connectStateless } from './support/stateless.mjs';

async function bothWays(box, server, options) {
  const clients = await Promise.all([connect(box, server, options), connect(box, proxied(server), options)]);
  const [direct, shielded] = await Promise.all(clients.map(async (client) => (await client.listTools()).tools));
  const outward = ({ name, description, annotations }) => ({ name, description, annotations });
  assert.deepEqual(shielded.slice(0, -1).map(outward), direct.map(outward));
  assert.equal(shielded.at(-1).name, 'shadowshield_expand');
  return clients;
}

function filesystem(box) {
  for (let file = 0; file < 80; file++) box.write(`src/part${file % 4}/module_${file}.ts`, '');
  return realServer('filesystem', box.work);
}

test('filesystem: a tree comes at under half the tokens, and back byte for byte', async (t) => {
  const box = sandbox(t);
  const [direct, shielded] = await bothWays(box, filesystem(box));
  const original = textOf(await direct.call('directory_tree', { path: box.work }));
  const result = await shielded.call('directory_tree', { path: box.work });
  const [short, handle] = [textOf(result), handleIn(textOf(result))];
  assert.ok(tokens(short) < tokens(original) / 2, short);
  assert.equal(result.structuredContent.content, short);
  assert.equal(textOf(await shielded.call('shadowshield_expand', { handle })), original);
  assert.equal(textOf(await shielded.call('shadowshield_expand', { handle, path: '/0/name' })), 'src');
  assert.equal((await box.run(['expand', handle])).stdout, original);

  await shielded.close();
  const [call, retrieval] = box.events().filter((event) => event.tool);
  assert.deepEqual([call.tool, call.before, call.after], ['directory_tree', tokens(original), tokens(short)]);
  assert.deepEqual([retrieval.mechanism, retrieval.after], ['retrieval', tokens(original)]);
  assert.doesNotMatch(readFileSync(join(box.data, 'savings-log.jsonl'), 'utf8'), /module_|part\d/);
  if (process.platform !== 'win32') assert.equal(statSync(box.data).mode & 0o077, 0);
});

test('filesystem: a JSON file stays exact, and a shortened text is never written', async (t) => {
  const box = sandbox(t);
  const [, client] = await bothWays(box, filesystem(box), { name: 'claude-code' });
  const path = box.write('data.json', records(50));
  assert.deepEqual(await client.call('read_text_file', { path }), { content: [{ type: 'text', text: records(50) }] });

  const content = textOf(await client.call('directory_tree', { path: box.work }));
  assert.equal((await client.call('write_file', { path, content })).isError, true);
  assert.equal(readFileSync(path, 'utf8'), records(50));
});

test('memory: the graph is shortened, and its structured part stays valid', async (t) => {
  const box = sandbox(t);
  const env = { MEMORY_FILE_PATH: join(box.work, 'memory.jsonl') };
  const [direct, shielded] = await bothWays(box, realServer('memory'), { env });
  const entity = (_, n) => ({ name: `service-${n}`, entityType: 'service', observations: [`port ${8000 + n}`] });
  await shielded.call('create_entities', { entities: Array.from({ length: 40 }, entity) });
  const [original, result] = [await direct.call('read_graph'), await shielded.call('read_graph')];
  assert.ok(tokens(textOf(result)) < tokens(textOf(original)) / 2);
  assert.match(textOf(result), /service-39.*port 8039/);
  assert.deepEqual(result.structuredContent, original.structuredContent);
});

test('everything: progress, sampling, roots, cancellation, prompts and resources pass', async (t) => {
  const box = sandbox(t);
  const prepare = (client) => {
    client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(box.work).href }] }));
    const content = { type: 'text', text: 'sampled by the client' };
    client.setRequestHandler(CreateMessageRequestSchema, () => ({ model: 'none', role: 'assistant', content }));
  };
  const options = { capabilities: { sampling: {}, roots: {} }, prepare };
  const [direct, shielded] = await Promise.all(
    [realServer('everything'), proxied(realServer('everything'))].map((server) => connect(box, server, options)),
  );
  const long = (duration) => ({ name: 'trigger-long-running-operation', arguments: { duration, steps: 3 } });

  const steps = [];
  const abort = new AbortController();
  const cancelled = shielded.callTool(long(1), undefined, { signal: abort.signal });
  const finished = shielded.callTool(long(0.6), undefined, { onprogress: ({ progress }) => steps.push(progress) });
  const echoes = await Promise.all(['a', 'é😀', 'c'].map((message) => shielded.call('echo', { message })));
  assert.deepEqual(echoes.map(textOf), ['Echo: a', 'Echo: é😀', 'Echo: c']);
  abort.abort();
  await assert.rejects(cancelled);
  await finished;
  assert.deepEqual(steps.slice(0, 2), [1, 2]);

  assert.match(textOf(await shielded.call('trigger-sampling-request', { prompt: 'x' })), /sampled by the client/);
  assert.ok(textOf(await shielded.call('get-roots-list')).includes(pathToFileURL(box.work).href));
  const { uri } = (await direct.listResources()).resources[0];
  for (const ask of [
    (client) => client.call('get-tiny-image'),
    (client) => client.call('get-structured-content', { location: 'Chicago' }),
    (client) => client.listPrompts(),
    (client) => client.getPrompt({ name: 'simple-prompt' }),
    (client) => client.readResource({ uri }),
  ]) {
    assert.deepEqual(await ask(shielded), await ask(direct));
  }
});

const GIT = gitServer();

test(
  'git: diffs stay exact and the status is never stale, in both protocol eras',
  needs(GIT, 'Python 3'),
  async (t) => {
    const box = sandbox(t);
    const git = (...args) => execFileSync('git', args, { cwd: box.work, env: box.env });
    git('init', '--quiet');
    box.write('data.json', records(40));
    git('add', '.');
    box.write('data.json', records(40, 1));

    const [direct, legacy] = await bothWays(box, [GIT]);
    const stateless = await connectStateless(box, proxied([GIT]));
    await stateless.listTools();
    const repository = { repo_path: box.work };
    for (const [round, client] of [legacy, stateless].entries()) {
      assert.equal(
        textOf(await client.call('git_diff_unstaged', repository)),
        textOf(await direct.call('git_diff_unstaged', repository)),
      );
      await client.call('git_status', repository);
      box.write(`new-${round}.txt`, '');
      assert.ok(textOf(await client.call('git_status', repository)).includes(`new-${round}.txt`));
      assert.equal((await client.call('shadowshield_expand', { handle: 'ss:0123456789ab' })).isError, true);
    }
  },
);

test('pause, resume and changed settings take effect from the next call', async (t) => {
  const box = sandbox(t);
  const client = await connect(box, proxied(filesystem(box), '--name', 'files'));
  let salt = 0;
  const isShortened = async () =>
    Boolean(handleIn(textOf(await client.call('directory_tree', { path: box.work, excludePatterns: [`${salt++}`] }))));
  for (const [command, expected] of [
    ['pause', false],
    ['resume', true],
    ['pause --server other', true],
    ['pause --server files', false],
    ['resume --server files', true],
  ]) {
    assert.equal((await box.run(command.split(' '))).code, 0);
    assert.equal(await isShortened(), expected, command);
  }
  box.configure({ servers: { files: { tools: { 'directory_*': { level: 'off' } } } } });
  assert.equal(await isShortened(), false);
  box.configure({ level: 'most' });
  assert.equal(await isShortened(), false);
  await client.close();
  assert.match(client.stderr, /config\.json: level: unknown variant `most`/);
});

test('a lazy list still reaches every tool of a real server', async (t) => {
  const box = sandbox(t, { lazy: true });
  const client = await connect(box, proxied(realServer('filesystem', box.work)));
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map((tool) => tool.annotations.readOnlyHint),
    [true, true, false, true],
  );
  assert.match(textOf(await client.call('search_tools', { query: 'rename a file' })), /"name":"move_file"/);
  const path = join(box.work, 'note.txt');
  await client.call('call_write_tool', { name: 'write_file', arguments: { path, content: 'hello' } });
  assert.equal(textOf(await client.call('call_read_tool', { name: 'read_text_file', arguments: { path } })), 'hello');
});
