// `run`: nothing that the command wrote is lost, and nothing else holds it up.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { handleIn, tokens } from './support/mcp.mjs';
import { records, testSuite } from './support/samples.mjs';
import { EXECUTABLE, LAUNCHER, sandbox } from './support/sandbox.mjs';

const UNIX = { skip: process.platform === 'win32' };
const inShell = (box, script) => box.run(['run', '--', 'bash', '-c', script], { program: [EXECUTABLE] });

test('run shortens a failing test run, keeps its exit code and saves the whole', async (t) => {
  const box = sandbox(t);
  const suite = box.write('suite.test.js', testSuite(300, 'expected 12.50 but got 12.49'));
  const { code, stdout } = await box.run(['run', '--save', 'full.log', '--', process.execPath, '--test', suite]);
  const full = readFileSync(join(box.work, 'full.log'), 'utf8');
  assert.equal(code, 1);
  assert.match(stdout, /rounds totals[^]*expected 12\.50 but got 12\.49[^]*fail 1/);
  assert.ok(tokens(stdout) < tokens(full) / 5);
  assert.equal((await box.run(['expand', handleIn(stdout)])).stdout, full);
});

test('run passes stdin in, and other output out as it is', async (t) => {
  const box = sandbox(t);
  const script = 'process.stdin.pipe(process.stdout); process.exitCode = 42';
  const { code, stdout } = await box.run(['run', '--', process.execPath, '-e', script], { input: records(100) });
  assert.deepEqual([code, stdout], [42, records(100)]);
});

test('a file that takes stdout alone gets the full output, and one that takes both streams the short form', (t) => {
  const box = sandbox(t);
  const args = ['run', '--', process.execPath, '--test', box.write('suite.test.js', testSuite(100))];
  const [alone, both] = [false, true].map((withStderr) => {
    const path = join(box.work, `${withStderr}.txt`);
    const file = openSync(path, 'w');
    spawnSync(EXECUTABLE, args, { env: box.env, stdio: ['ignore', file, withStderr ? file : 'pipe'] });
    return readFileSync(path, 'utf8');
  });
  assert.ok(alone.includes('sample number 50') && !handleIn(alone));
  assert.ok(!both.includes('sample number 50') && handleIn(both));
});

test('all that the command wrote arrives, though a talkative child never ends', UNIX, async (t) => {
  const box = sandbox(t);
  const { code, stdout } = await inShell(
    box,
    '(while echo tick; do sleep 0.01; done) & seq 100000 | tr -d "\\n"; exit 3',
  );
  const expected = Array.from({ length: 100_000 }, (_, n) => n + 1).join('');
  assert.deepEqual([code, stdout.replaceAll('tick\n', '') === expected], [3, true]);
  assert.equal((await inShell(box, 'exec > >(cat); echo late')).stdout, 'late\n');
});

test('a signal reaches the command once, whether it went to the group or to run alone', UNIX, async (t) => {
  const box = sandbox(t);
  const counts = `
    let count = 0;
    process.on('SIGINT', () => count++ || setTimeout(() => (console.log(count), process.exit()), 400));
    require('node:net').connect(process.argv[1]);
  `;
  for (const [[program, ...start], group] of [
    [[EXECUTABLE], true],
    [LAUNCHER, true],
    [LAUNCHER, false],
  ]) {
    const ready = createServer().listen(join(box.root, 'ready'));
    const args = [...start, 'run', '--', process.execPath, '-e', counts, ready.address()];
    const child = spawn(program, args, { env: box.env, detached: true });
    await once(ready, 'connection');
    process.kill(group ? -child.pid : child.pid, 'SIGINT');
    const [[output]] = await Promise.all([once(child.stdout, 'data'), once(child, 'close')]);
    assert.equal(String(output), '1\n');
    await new Promise((resolve) => ready.close(resolve));
  }
});
