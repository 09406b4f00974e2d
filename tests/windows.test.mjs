// What only Windows does differently.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';
import { until } from './support/stateless.mjs';

const windows = { skip: process.platform !== 'win32' };

test('an exit code over 255 is kept', windows, async (t) => {
  const box = sandbox(t);
  for (const command of ['proxy', 'run']) {
    assert.equal((await box.run([command, '--', process.execPath, '-e', 'process.exit(3010)'])).code, 3010, command);
  }
});

test('a server ends when its proxy is terminated', windows, async (t) => {
  const server = [process.execPath, '-e', 'console.error(String(process.pid)); setInterval(() => {}, 1000)'];
  // Detached, since Node would otherwise put the proxy in a job of its own.
  const proxy = spawn(EXECUTABLE, ['proxy', '--', ...server], { env: sandbox(t).env, detached: true });
  const pid = Number((await once(proxy.stderr, 'data'))[0]);
  assert.ok(process.kill(pid, 0));
  proxy.kill();
  await until(() => {
    try {
      return !process.kill(pid, 0);
    } catch (error) {
      return error.code === 'ESRCH';
    }
  });
});

test('the executable and the addon do not import the Visual C++ runtime', windows, () => {
  for (const file of [EXECUTABLE, join(EXECUTABLE, '../shadowshield.node')]) {
    assert.equal(/vcruntime\d+\.dll/i.exec(readFileSync(file, 'latin1'))?.[0], undefined, file);
  }
});
