import assert from 'node:assert/strict';
import { readFileSync, readdirSync, symlinkSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { connect, handleIn, textOf, tokens } from './support/mcp.mjs';
import { modelFolder } from './support/model.mjs';
import { LAUNCHER, sandbox } from './support/sandbox.mjs';
import { connectStateless, until } from './support/stateless.mjs';

const SERVE = [...LAUNCHER, 'serve'];
const [COMPRESS, CACHE, OPTIMIZE, EXPAND] = ['compress_output', 'dedup_cache', 'optimize', 'expand'].map(
  (name) => `shadowshield_${name}`,
);
const ISSUE = { number: 7, title: 'Crash on start', state: 'open', assignee: null, body: '', locked_by: 'octocat' };
const RECORDS = JSON.stringify(
  Array.from({ length: 400 }, (_, id) => ({ id, name: `item ${id}`, note: null })),
  null,
  2,
);

async function refusal(client, tool, input) {
  const result = await client.call(tool, input);
  assert.equal(result.isError, true, textOf(result));
  return textOf(result);
}

const eras = {
  session: { open: connect, listRoots: ListRootsRequestSchema },
  stateless: { open: connectStateless, listRoots: 'roots/list' },
};

for (const [era, { open, listRoots }] of Object.entries(eras)) {
  test(`${era}: the four tools cost at most 600 tokens and say which one writes`, async (t) => {
    const { tools } = await (await open(sandbox(t), SERVE)).listTools();
    const readOnly = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]));
    assert.deepEqual(readOnly, { [COMPRESS]: true, [CACHE]: false, [OPTIMIZE]: true, [EXPAND]: true });
    assert.deepEqual(
      tools.filter((tool) => tool._meta?.['anthropic/alwaysLoad']).map((tool) => tool.name),
      [EXPAND],
    );
    const cost = tokens(JSON.stringify(tools));
    t.diagnostic(`${cost} tokens`);
    assert.ok(cost <= 600);
  });

  test(`${era}: a tiny issue loses its null, empty and unlisted fields, and comes back whole`, async (t) => {
    const box = sandbox(t);
    const client = await open(box, SERVE);
    const keep = ['number', 'title', 'state', 'assignee', 'body'];
    for (const text of [JSON.stringify(ISSUE), ISSUE]) {
      const [short, marker] = (await client.call(COMPRESS, { text, keep })).content.map((block) => block.text);
      assert.match(short, /7.*Crash on start.*open/s);
      assert.doesNotMatch(short, /assignee|body|locked_by/);
      const elsewhere = await open(box, SERVE);
      assert.equal(textOf(await elsewhere.call(EXPAND, { handle: handleIn(marker) })), JSON.stringify(ISSUE));
    }
  });

  test(`${era}: files are read in the client’s roots, as they are now`, async (t) => {
    const box = sandbox(t);
    const path = box.write('my project/data.json', RECORDS);
    let roots = [{ uri: pathToFileURL(join(box.work, 'my project')).href }];
    const prepare = (client) => client.setRequestHandler(listRoots, () => ({ roots }));
    const client = await open(box, SERVE, { capabilities: { roots: {} }, prepare });
    for (const spelling of [path, 'data.json', pathToFileURL(path).href]) {
      const short = textOf(await client.call(COMPRESS, { path: spelling }));
      assert.ok(short.includes('item 399') && tokens(short) < tokens(RECORDS) / 2, short);
    }
    roots = [];
    assert.match(await refusal(client, COMPRESS, { path }), /allowedFolders/);
  });
}

test('paths outside the allowed folders, and secrets inside them, are refused by both tools', async (t) => {
  const box = sandbox(t);
  const allowed = join(box.work, 'allowed');
  box.configure({ allowedFolders: [allowed] });
  const outside = box.write('allowed-not/private.json', '{"private": "canary"}');
  const key = `-----BEGIN PRIVATE KEY-----\n${'canary00'.repeat(8)}\n`;
  const secrets = ['.env', '.env.local', 'tls/site.pem', 'id_ed25519'].map((name) =>
    box.write(`allowed/${name}`, 'canary'),
  );
  box.write('allowed/fine.json', RECORDS);
  const links = {
    'file.json': outside,
    folder: join(outside, '..'),
    'notes.txt': secrets[0],
    'alias.json': 'fine.json',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(allowed, name));
  const client = await connect(box, SERVE);

  const escapes = [
    outside,
    `${allowed}/../allowed-not/private.json`,
    '../allowed-not/private.json',
    'file.json',
    'folder/private.json',
  ];
  const missingOutside = [join(box.work, 'absent.json'), 'folder/absent.json'];
  for (const tool of [COMPRESS, OPTIMIZE]) {
    for (const path of [...escapes, ...missingOutside])
      assert.match(await refusal(client, tool, { path }), /outside.*allowedFolders/);
    for (const path of [...secrets, 'notes.txt', box.write('allowed/deploy.txt', key)]) {
      assert.match(await refusal(client, tool, { path }), /key file.*allowedFolders/);
    }
  }
  assert.match(textOf(await client.call(COMPRESS, { path: 'alias.json' })), /item 399/);
});

test('bad input gets an error that names the cause', async (t) => {
  const box = sandbox(t);
  box.configure({ allowedFolders: [box.work] });
  truncateSync(box.write('huge.log', ''), 17_000_000);
  box.write('image.png', Buffer.from([0x89, 0x50, 0, 0xff]));
  const client = await connect(box, SERVE);
  const cases = [
    [COMPRESS, {}, /either `text` or `path`/],
    [COMPRESS, { text: 'a', path: 'b' }, /either `text` or `path`/],
    [COMPRESS, { text: 'a', level: 'max' }, /max.*aggressive/],
    [COMPRESS, { text: 'a', whitelist: [] }, /whitelist.*keep/],
    [COMPRESS, { path: 'absent.json' }, /does not exist/],
    [COMPRESS, { path: box.work }, /not a file/],
    [COMPRESS, { path: 'huge.log' }, /limit of 16 MB/],
    [COMPRESS, { path: 'image.png' }, /binary/],
    [OPTIMIZE, { text: 'a'.repeat(2_000_001) }, /limit of 2 MB/],
    [CACHE, { action: 'store', tool: 't' }, /needs `tool` and `result`/],
    [CACHE, { action: 'lookup' }, /needs `tool`/],
    [EXPAND, { handle: 'ss:000000000000' }, /unknown or has expired/],
  ];
  for (const [tool, input, expected] of cases) assert.match(await refusal(client, tool, input), expected);
  await assert.rejects(client.call('other'), { code: -32602 });
});

test('a file as people save it gives the same text, and a length limit cuts with a way back', async (t) => {
  const box = sandbox(t);
  box.configure({ allowedFolders: [box.work] });
  const client = await connect(box, SERVE);
  const shorten = async (content) =>
    (await client.call(COMPRESS, { path: box.write('a.json', content) })).content[0].text;
  assert.equal(await shorten(`\ufeff${RECORDS.replaceAll('\n', '\r\n')}`), await shorten(RECORDS));

  const cut = await client.call(COMPRESS, { path: 'a.json', max_tokens: 200, level: null });
  assert.ok(tokens(cut.content[0].text) <= 200);
  assert.equal(textOf(await client.call(EXPAND, { handle: handleIn(textOf(cut)), path: '/399/name' })), 'item 399');
});

test('a file too large for the client is cut to fit it', async (t) => {
  const box = sandbox(t);
  box.configure({ allowedFolders: [box.work] });
  const client = await connect(box, SERVE, { name: 'cline' });
  const rows = Array.from({ length: 5000 }, (_, id) => ({ id, name: `item ${id}` }));
  const cut = textOf(await client.call(COMPRESS, { path: box.write('rows.json', JSON.stringify(rows)) }));
  assert.ok(cut.length <= 8000 && handleIn(cut), `${cut.length} characters`);
});

test('inline JSON keeps its digits, and a line that is not JSON does not stop the server', async (t) => {
  const clientInfo = { name: 'test', version: '1' };
  const params = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo };
  const input = [
    JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params }),
    '{"cut',
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${COMPRESS}","arguments":{"text":{"id":12345678901234567890123,"a":null}}}}`,
  ];
  const { code, stdout } = await sandbox(t).run(['serve'], { input: input.join('\r\n') });
  const answers = Object.fromEntries(
    stdout
      .trim()
      .split('\n')
      .map(JSON.parse)
      .map((answer) => [answer.id, answer]),
  );
  assert.equal(code, 0);
  assert.equal(answers[0].result.protocolVersion, '2024-11-05');
  assert.equal(answers.null.error.code, -32700);
  assert.match(textOf(answers[1].result), /12345678901234567890123/);
});

test('the cache finds a result by tool and arguments, within its window and its project', async (t) => {
  const box = sandbox(t);
  const client = await connect(box, SERVE);
  const ask = async (action, input, who = client) =>
    (await who.call(CACHE, { action, ...input })).content.map((block) => block.text);
  const call = { tool: 'search', arguments: { q: 'mcp', page: 1 } };
  const MISS = '{"hit":false}';

  assert.deepEqual(await ask('lookup', call), [MISS]);
  await ask('store', { ...call, result: 'three\r\nresults' });
  await ask('store', { tool: 'other', result: { n: 1 } });
  const [status, result] = await ask('lookup', { tool: 'search', arguments: { page: 1, q: 'mcp' } });
  assert.match(status, /"hit":true,"age_seconds":\d+/);
  assert.equal(result, 'three\r\nresults');
  assert.deepEqual(await ask('lookup', { ...call, arguments: { q: 'mcp', page: 2 } }), [MISS]);
  assert.deepEqual(await ask('stats'), ['{"entries":2,"hits":1,"misses":2}']);

  assert.equal((await ask('lookup', call, await connect(box, SERVE)))[1], result);
  assert.deepEqual(await ask('lookup', call, await connect({ ...box, work: box.home }, SERVE)), [MISS]);
  await until(async () => (await ask('lookup', { ...call, window_seconds: 1 }))[0] === MISS);
  assert.deepEqual(await ask('clear', call), ['{"cleared":1}']);
  assert.equal((await ask('lookup', { tool: 'other', arguments: {} }))[1], '{"n":1}');
  assert.deepEqual(await ask('clear'), ['{"cleared":1}']);

  box.configure({ store: false });
  assert.match(await refusal(client, CACHE, { action: 'store', ...call, result }), /`store` setting/);
});

test('the optimiser shortens a file without touching it, and rejects a harmful candidate', async (t) => {
  const box = sandbox(t);
  box.configure({ allowedFolders: [box.work], optimize: { modelFolder: modelFolder() } });
  const rules = '# Rules\n\n\n\nPlease note that you must run the tests in order to merge.\n\nDo not push to `main`.\n';
  const path = box.write('AGENTS.md', rules);
  const client = await connect(box, SERVE);
  const optimize = async (input) => (await client.call(OPTIMIZE, input)).content.map((block) => block.text);

  const [shorter, report] = await optimize({ path });
  assert.ok(tokens(shorter) < tokens(rules) && shorter.includes('Do not push to `main`.'), shorter);
  assert.match(report, new RegExp(`^${tokens(rules)} -> ${tokens(shorter)} tokens; verified`));
  assert.equal(readFileSync(path, 'utf8'), rules);
  assert.deepEqual(readdirSync(box.work), ['AGENTS.md']);

  const [kept, verdict] = await optimize({ text: rules, candidate: rules.replace('Do not push', 'Push') });
  assert.ok(kept.includes('Do not push'));
  assert.match(verdict, /Candidate rejected.*\nLine \d+ kept its wording/);
  assert.match((await optimize({ path: box.write('a.rb', 'puts 1\n\n\n\n') }))[1], /^Unchanged/);
});

test('a length limit too small for the marker still holds for the text', async (t) => {
  const client = await connect(sandbox(t), SERVE);
  const texts = [RECORDS, 'word '.repeat(2000), 'a line of prose\n'.repeat(500), 'one short line\n'.repeat(30)];
  for (const text of texts) {
    for (const max_tokens of [40, 60, 100]) {
      const [cut, marker] = (await client.call(COMPRESS, { text, max_tokens })).content.map((block) => block.text);
      assert.ok(tokens(cut) <= max_tokens && handleIn(marker), `${max_tokens}: ${cut.slice(0, 300)}`);
    }
  }
});

test('Codex, which gives no roots, reads within its project and nowhere else', async (t) => {
  const box = sandbox(t);
  box.write('data.json', RECORDS);
  const elsewhere = box.write('../other/notes.json', RECORDS);
  const client = await connect(box, SERVE, { name: 'codex-mcp-client' });
  assert.match(textOf(await client.call(COMPRESS, { path: 'data.json' })), /item 399/);
  assert.match(await refusal(client, COMPRESS, { path: elsewhere }), /is outside/);

  const key = 'codex/sandbox-state-meta';
  assert.ok(client.getServerCapabilities().experimental[key]);
  const inFolder = (sandboxCwd) => client.call(COMPRESS, { path: elsewhere }, { [key]: { sandboxCwd } });
  const other = join(box.root, 'other');
  for (const spelling of [other, pathToFileURL(other).href]) assert.match(textOf(await inFolder(spelling)), /item 399/);
  assert.match(textOf(await inFolder(box.root)), /is outside/);
  assert.match(await refusal(await connect(box, SERVE), COMPRESS, { path: 'data.json' }), /is outside/);
});
