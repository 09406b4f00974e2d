// Faults of the data folder, and load on it. No answer may be lost, garbled or given to the wrong call.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { statsOf } from './support/ledger.mjs';
import { BEHIND_PROXY, CLIENT, start } from './support/lines.mjs';
import { handleIn } from './support/mcp.mjs';
import { records } from './support/samples.mjs';
import { SOAK, sandbox } from './support/sandbox.mjs';

const UNIX = { skip: process.platform === 'win32' };
const COUNT = 30;
const ask = (client, salt) => client.call('records', { count: COUNT, salt });
const redeem = (client, text) => client.call('shadowshield_expand', { handle: handleIn(text) });

test('with processes side by side, every handle redeems, and the ledger adds up', async (t) => {
  const [processes, calls] = SOAK ? [16, 1000] : [4, 50];
  const box = sandbox(t, { selfCorrectAfter: 0 });
  const clients = Array.from({ length: processes }, () => start(box));
  const shortened = await Promise.all(
    clients.map(async (client, index) => {
      let count = 0;
      for (let call = 0; call < calls; call++) {
        const salt = `${index}.${call}`;
        const text = await ask(client, salt);
        // A process that waits too long for the database sends the original.
        const original = handleIn(text) ? await redeem(clients[(index + 1) % processes], text) : text;
        assert.equal(original, records(COUNT, salt));
        count += handleIn(text) ? 1 : 0;
      }
      return count;
    }),
  ).then((counts) => counts.reduce((sum, count) => sum + count));
  await Promise.all(clients.map((client) => client.close()));

  const [stats, events] = [await statsOf(box), box.events()];
  const all = processes * calls;
  assert.ok(shortened >= all - Math.ceil(all / 160), `${shortened}`);
  assert.deepEqual([stats.calls, stats.shortened, stats.retrievals], [all + shortened, shortened, shortened]);
  assert.equal(
    stats.saved,
    events.reduce((sum, event) => sum + event.before - event.after, 0),
  );
});

test('after kill -9 in mid-write, every handle that was sent redeems', UNIX, async (t) => {
  const box = sandbox(t, { selfCorrectAfter: 0 });
  const [sent, rounds] = [new Map(), SOAK ? 8 : 3];
  for (let round = 0; round < rounds; round++) {
    const client = start(box);
    const answers = Array.from({ length: 400 }, async (_, call) => {
      const salt = `${round}.${call}`;
      sent.set(salt, await ask(client, salt));
    });
    await answers[10 + round * 20];
    client.child.kill('SIGKILL');
    await client.ended;
  }
  const survivor = start(box);
  for (const [salt, text] of sent) assert.equal(await redeem(survivor, text), records(COUNT, salt));
  assert.ok((await statsOf(box)).skippedLines <= rounds);
});

test('with a corrupt database the original passes, and a new database follows', async (t) => {
  const box = sandbox(t);
  mkdirSync(box.data);
  writeFileSync(join(box.data, 'cache.db'), 'garbage '.repeat(1000));
  const client = start(box);
  for (const salt of [1, 2]) {
    const text = await ask(client, salt);
    assert.equal(handleIn(text) ? await redeem(client, text) : text, records(COUNT, salt));
  }
  assert.ok(handleIn(await ask(client, 3)));
  await client.close();
  assert.match(client.stderr, /cache\.db was corrupt/);
});

test('a database from a newer version is left alone', async (t) => {
  const box = sandbox(t);
  await box.run(['compress'], { input: records(COUNT) });
  const path = join(box.data, 'cache.db');
  const newer = readFileSync(path);
  newer.writeUInt32BE(99, 60); // SQLite's user_version
  writeFileSync(path, newer);

  const client = start(box);
  assert.equal(await ask(client, 1), records(COUNT, 1));
  await client.close();
  assert.match(client.stderr, /format 99, from a newer ShadowShield/);
  assert.ok(readFileSync(path).equals(newer));
});

test('when the disk fills up, originals pass and earlier handles still redeem', UNIX, async (t) => {
  const box = sandbox(t, { selfCorrectAfter: 0 });
  // A limit on file size fails writes as a full disk does, and needs no privileges.
  const client = start(box, ['bash', '-c', 'trap "" XFSZ; ulimit -f 400; exec "$@"', 'bash', ...BEHIND_PROXY]);
  const texts = [];
  for (let salt = 0; salt < 200; salt++) texts.push(await ask(client, salt));
  await client.close();
  assert.ok(handleIn(texts[0]) && !handleIn(texts.at(-1)));
  assert.match(client.stderr, /results may pass unchanged/);
  const other = start(box);
  for (const [salt, text] of texts.entries()) {
    assert.equal(handleIn(text) ? await redeem(other, text) : text, records(COUNT, salt));
  }
});

test('after the data folder is deleted, later handles redeem from another process', UNIX, async (t) => {
  const box = sandbox(t);
  const client = start(box);
  for (let salt = 0; salt < 3; salt++) {
    const text = await ask(client, salt);
    assert.equal((await box.run(['expand', handleIn(text)])).stdout, records(COUNT, salt));
    await sleep(100);
    // The proxy may still be writing its ledger, so the folder is moved out of its reach first.
    renameSync(box.data, `${box.data}-old`);
    rmSync(`${box.data}-old`, { recursive: true });
  }
});

test(
  '100,000 calls leave memory flat and the database within its limit',
  { skip: process.platform !== 'linux' || (!SOAK && 'npm run test:soak runs this') },
  async (t) => {
    const box = sandbox(t, { cache: { megabytes: 8 } });
    const client = start(box);
    await client.request('tools/list');
    const residentMb = () => /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${client.child.pid}/status`, 'utf8'))[1] / 1024;
    const call = async (salt) => {
      const _meta = { ...CLIENT, 'shadowshield/conversation': `${salt % 5000}` };
      const { content } = await client.request('tools/call', {
        name: 'records',
        arguments: { count: 12, salt },
        _meta,
      });
      assert.ok(content[0].text.includes(`Entry 7 of ${salt}`));
    };
    let early;
    for (let batch = 0; batch < 2000; batch++) {
      await Promise.all(Array.from({ length: 50 }, (_, index) => call(batch * 50 + index)));
      if (batch === 400) early = residentMb();
    }
    assert.ok(residentMb() < early + 20, `${early} MB, then ${residentMb()} MB`);
    await client.close();
    assert.ok(statSync(join(box.data, 'cache.db')).size <= 8.1 * 2 ** 20);
    assert.equal((await statsOf(box)).calls, 100_000);
  },
);
