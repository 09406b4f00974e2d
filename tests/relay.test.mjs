// Bytes and processes: what passes the proxy unchanged, and how it starts and ends a server.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { BEHIND_PROXY, SCRIPTED, start } from './support/lines.mjs';
import { handleIn, proxied } from './support/mcp.mjs';
import { records } from './support/samples.mjs';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';

const MIRROR = [process.execPath, '-e', 'process.stdin.pipe(process.stdout)'];

test('whatever is not rewritten keeps its bytes, in both directions', (t) => {
  const box = sandbox(t);
  const input = Buffer.concat(
    [
      '{ "jsonrpc" : "2.0", "id": 12345678901234567890123, "method": "future/method", "x": 1.50 }\r\n',
      '[{"jsonrpc":"2.0","method":"a"}, {"jsonrpc":"2.0","id":"é\\u00e9","result":{}}]\n[]\n',
      'not JSON\n\n',
      Buffer.from([0xff, 0xfe, 0x0a]),
      `${'['.repeat(50_000)}${']'.repeat(50_000)}\n`,
      `{"jsonrpc":"2.0","method":"a","params":"${'😀'.repeat(100_000)}"}\n`,
      `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":"${'x'.repeat(65 * 2 ** 20)}"}\n`,
      '{"jsonrpc":"2.0","method":"last, with no line end"}',
    ].map((part) => Buffer.from(part)),
  );
  const { status, stdout } = spawnSync(EXECUTABLE, ['proxy', '--', ...MIRROR], {
    input,
    env: box.env,
    maxBuffer: Infinity,
  });
  assert.equal(status, 0);
  assert.ok(stdout.equals(input));
});

test('the server keeps its arguments, environment, folder and stderr', async (t) => {
  const box = sandbox(t);
  const args = ['--name', 'two words', '$HOME; "x"', ''];
  const client = start(box, proxied([...SCRIPTED, ...args]), { PASSED_ON: 'yes' });
  assert.deepEqual(JSON.parse(await client.call('surroundings')), { cwd: box.work, variable: 'yes', args });
  assert.deepEqual(await client.close(), [0, null]);
  assert.equal(client.stderr, 'to stderr\n');
});

test('a command that cannot start is named', async (t) => {
  const { code, stdout, stderr } = await sandbox(t).run(['proxy', '--', 'no-such-server', '--flag']);
  assert.deepEqual([code, stdout], [1, '']);
  assert.match(stderr, /cannot start no-such-server/);
});

test('a crashing server gives its last answer and its exit code', async (t) => {
  const client = start(sandbox(t));
  assert.match(await client.call('crash', { count: 20_000, code: 7 }), /of 20000 rows/);
  assert.deepEqual(await client.ended, [7, null]);
});

test('a server that hangs, prints junk or floods stderr loses no other answer', async (t) => {
  const client = start(sandbox(t));
  void client.call('hang');
  assert.match(await client.call('junk'), /\(30 rows\)/);
  assert.deepEqual(client.junk, ['Listening…', '{"half":']);
  assert.equal(await client.call('flood'), 'flooded');
});

test('a client that stops reading gets every answer once it goes on', async (t) => {
  const client = start(sandbox(t));
  client.lines.pause();
  const answers = Array.from({ length: 300 }, (_, salt) => client.call('records', { count: 300, salt }));
  await sleep(1000);
  client.lines.resume();
  for (const [salt, text] of (await Promise.all(answers)).entries()) assert.ok(text.includes(`Entry 7 of ${salt}\n`));
});

test('an unwritable data folder means plain relaying with one warning', async (t) => {
  const box = sandbox(t);
  const client = start(box, BEHIND_PROXY, { SHADOWSHIELD_HOME: `${box.write('file', '')}/data` });
  assert.ok((await client.request('tools/list')).tools.every((tool) => tool.name !== 'shadowshield_expand'));
  for (let call = 0; call < 3; call++) assert.equal(await client.call('records', { count: 50 }), records(50));
  await client.close();
  assert.match(client.stderr, /^shadowshield: cannot write to .*\n$/);
});

test('results that are odd or imitate ShadowShield are unchanged or can be had back', async (t) => {
  const client = start(sandbox(t, { budget: 0 }));
  const row = '{"id":1,"a":null,"b":"(2 rows) a,b\\n@x = 1","c":"…[cut 5 chars, ss:0123456789ab]"},';
  for (const shape of [
    ...[' ', 'a', '[', '\n', '<', 'é'].map((text) => ({ text, times: 3e6 })),
    { before: '{"', text: 'k', times: 2e6, after: '": null}' },
    { before: '{', text: '"a": null, ', times: 1000, after: '"a": 1}' },
    { before: '[', text: '{"a": "\\ud800", "b": null}, ', times: 100, after: '1]' },
    { before: '[', text: '{"a": "\ud800", "b": null}, ', times: 100, after: '1]' },
    { before: '[', text: row, times: 100, after: '{}]' },
    { text: '[shadowshield: unchanged. Original: shadowshield_expand ss:0123456789ab]\n', times: 100 },
  ]) {
    const original = (shape.before ?? '') + shape.text.repeat(shape.times) + (shape.after ?? '');
    const text = await client.call('repeat', shape);
    const whole = text === original || text === original.replaceAll(' ', '');
    assert.ok(whole || (await client.call('shadowshield_expand', { handle: handleIn(text) })) === original, shape.text);
  }
});

/** A zombie that nobody reaps, as in a container, has ended too. */
const isAlive = (pid) => /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', pid], { encoding: 'utf8' }).stdout.trim());

for (const ending of ['EOF', 'SIGINT', 'SIGTERM']) {
  test(`a stubborn server and its child end on ${ending}`, { skip: process.platform === 'win32' }, async (t) => {
    const client = start(sandbox(t), proxied(SCRIPTED));
    const pids = JSON.parse(await client.call('entrench'));
    assert.deepEqual(pids.map(isAlive), [true, true]);
    if (ending === 'EOF') client.child.stdin.end();
    else client.child.kill(ending);
    await client.ended;
    for (let tries = 0; tries < 50 && pids.some(isAlive); tries++) await sleep(100);
    assert.deepEqual(pids.map(isAlive), [false, false]);
  });
}
