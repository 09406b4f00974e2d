import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { afterTestRun, entry, homeFile, setup } from './support/clients.mjs';
import { realServer } from './support/mcp.mjs';
import { sandbox } from './support/sandbox.mjs';

const script = (source, rest) => entry([process.execPath, '-e', source], rest);

async function installed(t, mcpServers) {
  const box = sandbox(t);
  const commands = setup(box);
  const config = homeFile(box, '.claude.json', { mcpServers });
  await commands.install();
  return { box, config, ...commands };
}

test('a healthy setup passes, with each server started', async (t) => {
  const { doctor } = await installed(t, {
    files: entry(realServer('filesystem', '${NOT_SET:-.}', '${env:HOME}')),
    asks: entry(['server', '${input:token}']),
    off: entry(['missing'], { disabled: true }),
    remote: { type: 'http', url: 'http://127.0.0.1:9/mcp' },
  });
  const { code, stdout } = await doctor();
  assert.equal(code, 0, stdout);
  assert.match(stdout, /ok +files: answers, with \d\d tools/);
  assert.match(stdout, /ok +shadowshield: answers/);
  assert.match(stdout, /note +asks: .*\$\{input:token\}\n +note +off: disabled\n +note +remote: remote, and not/);
  assert.match(stdout, /ok +hooks\n\nNo problems/);
});

test('each broken server gets its cause and a fix', async (t) => {
  const { doctor } = await installed(t, {
    missing: entry(['no-such-program']),
    lost: script('', { cwd: 'nowhere' }),
    crashes: script('console.error("bad key", process.env.KEY); process.exit(3)', { env: { KEY: 'hunter2-secret' } }),
  });
  const { code, stdout } = await doctor();
  assert.equal(code, 1);
  assert.match(stdout, /missing: no-such-program was not found.*\n +Fix: install it/);
  assert.match(stdout, /lost: its working folder .*nowhere does not exist\n +Fix: /);
  assert.match(stdout, /crashes: [^]*bad key \*\*\*/);
  assert.match(stdout, /3 problems/);
});

test('a server of the stateless revision alone is listed too', async (t) => {
  const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const result = {
      'server/discover': { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } },
      'tools/list': { tools: [] },
    }[method];
    const answer = result
      ? { result: { resultType: 'complete', ttlMs: 0, cacheScope: 'private', ...result } }
      : { error: { code: -32601, message: 'no such method' } };
    console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
  })`;
  const { doctor } = await installed(t, { modern: script(source) });
  assert.match((await doctor()).stdout, /ok +modern: answers/);
});

test('a silent server times out and is stopped', async (t) => {
  const { doctor } = await installed(t, {
    silent: script('console.error("pid", process.pid); setInterval(() => {}, 1000)'),
  });
  const { stdout } = await doctor('--timeout', '3');
  const pid = Number(/silent: no answer in 3 s[^]*?pid (\d+)/.exec(stdout)[1]);
  assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' });
});

test('a lost copy and a lost hook are found, and the fix works', async (t) => {
  const { box, install, doctor } = await installed(t, {});
  rmSync(join(box.data, 'bin'), { recursive: true });
  assert.match(
    (await doctor()).stdout,
    /not in the data folder\n +Fix: run "shadowshield-mcp install"[^]*hooks: .* does not exist/,
  );
  await install();
  const { hooks } = JSON.parse(readFileSync(join(box.home, '.claude/settings.json'), 'utf8'));
  homeFile(box, '.claude/settings.json', { hooks: { ...hooks, PostCompact: undefined } });
  assert.match((await doctor()).stdout, /PROBLEM +hooks: none for PostCompact/);
  await install();
  assert.equal((await doctor()).code, 0);
});

test('bad settings, a pause and a broken client file are reported', async (t) => {
  const { box, doctor } = await installed(t, {});
  await box.run(['pause']);
  assert.match((await doctor()).stdout, /paused.*shadowshield-mcp resume/);
  box.configure({ level: 'loud' });
  homeFile(box, '.cursor/mcp.json', '{\n\n  oops');
  const { code, stdout } = await doctor();
  assert.equal(code, 1);
  assert.match(stdout, /PROBLEM .*config\.json.*loud/);
  assert.match(stdout, /Cursor: .*\n +PROBLEM +line 3: /);
});

test('another hook is named with the setting that declares it harmless, and that setting works', async (t) => {
  const box = sandbox(t);
  const { install, doctor } = setup(box);
  const hooks = [{ type: 'command', command: './notify.sh --token=hunter2-secret' }];
  homeFile(box, '.claude/settings.json', { hooks: { PostToolUse: [{ matcher: 'Bash', hooks }] } });
  const { input } = afterTestRun(box);

  const advice = /results of Bash are left alone.*settings\.json.*\n.*config\.json: ("harmlessHooks": .*notify.*)/;
  const [, setting] = advice.exec((await install()).stdout);
  assert.equal(advice.exec((await doctor()).stdout)[1], setting);
  assert.doesNotMatch(setting, /hunter2/);
  assert.equal((await box.run(['hook'], { input })).stdout, '');

  box.configure(JSON.parse(`{${setting}}`));
  for (const command of [install, doctor]) assert.doesNotMatch((await command()).stdout, /harmlessHooks/);
  assert.match((await box.run(['hook'], { input })).stdout, /updatedToolOutput/);
});
