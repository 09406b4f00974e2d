// A home folder as the first release left it, after `install --remote --project shop` and five calls through its proxy.
// That executable wrote the fixture; only the home folder's path was replaced. Its config.json keeps the originals alive.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { homeFile, setup } from './support/clients.mjs';
import { statsOf } from './support/ledger.mjs';
import { start } from './support/lines.mjs';
import { handleIn } from './support/mcp.mjs';
import { records } from './support/samples.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';

const FIXTURE = join(ROOT, 'tests/fixtures/first-release');
const { files, beforeInstall, recordsByHandle, totals } = JSON.parse(readFileSync(join(FIXTURE, 'home.json'), 'utf8'));
const UNIX = { skip: process.platform === 'win32' };

function oldHome(t) {
  const box = sandbox(t);
  for (const [name, text] of Object.entries(files)) homeFile(box, name, text.replaceAll('/home/me', box.home));
  copyFileSync(join(FIXTURE, 'cache.db'), join(box.data, 'cache.db'));
  return { box, read: (name) => readFileSync(join(box.home, name), 'utf8'), ...setup(box) };
}

test('its savings add up as they did, and its originals expand beside new ones', async (t) => {
  const { box } = oldHome(t);
  const stats = await statsOf(box);
  for (const [name, figure] of Object.entries(totals)) assert.equal(stats[name], figure, name);

  const client = start(box);
  const fresh = handleIn(await client.call('records', { count: 40 }));
  await client.close();
  assert.equal((await statsOf(box)).shortened, totals.shortened + 1);
  for (const [handle, count] of Object.entries({ ...recordsByHandle, [fresh]: 40 })) {
    assert.equal((await box.run(['expand', handle])).stdout, records(count));
  }
});

for (const upgrades of [false, true]) {
  test(`uninstall restores every byte, ${upgrades ? 'after' : 'without'} a new install`, UNIX, async (t) => {
    const { box, read, install, uninstall } = oldHome(t);
    if (upgrades) {
      assert.match((await install()).stdout, /updated +hooks[^]*Coverage: 3 of 3/);
      const { PreToolUse } = JSON.parse(read('.claude/settings.json')).hooks;
      assert.deepEqual(
        PreToolUse.map(({ matcher, hooks }) => [RegExp(matcher).test('PowerShell'), hooks[0].args]),
        [[true, ['hook']]],
      );
      assert.doesNotMatch(read('.shadowshield/backups/receipts.json'), /made-up-key/);
    }
    assert.equal((await uninstall('--purge')).code, 0);
    for (const [name, text] of Object.entries(beforeInstall)) assert.equal(read(name), text);
    assert.ok(!existsSync(box.data));
  });
}
