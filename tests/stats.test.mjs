import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { MIXED_EVENTS, record, statsOf } from './support/ledger.mjs';
import { sandbox } from './support/sandbox.mjs';

test('with no calls, stats gives zeros and says what to do', async (t) => {
  const box = sandbox(t);
  const { saved, before, after, calls, byMechanism } = await statsOf(box);
  assert.deepEqual([saved, before, after, calls], [0, 0, 0, 0]);
  assert.deepEqual(byMechanism, { dedup: 0, compression: 0, optimization: 0 });
  assert.match((await box.run(['stats'])).stdout, /No calls yet.*shadowshield-mcp install.*\n`shadowshield-mcp audit`/);
  assert.equal(existsSync(box.data), false);
});

test('the text and the JSON give the same net figures', async (t) => {
  const box = sandbox(t);
  record(box, ...MIXED_EVENTS, 'not an event\n', '{"v":1,"ti');
  const { saved, before, after, calls, byMechanism, keptOut, requested, skippedLines } = await statsOf(box);
  assert.deepEqual([saved, before, after, calls, skippedLines], [2_500_000, 4_000_000, 1_500_000, 5, 2]);
  assert.deepEqual(byMechanism, { dedup: 250_000, compression: 2_200_000, optimization: 50_000 });
  assert.deepEqual([keptOut.saved, requested.saved], [2_450_000, 50_000]);

  const { stdout } = await box.run(['stats', '--price', '15']);
  assert.match(stdout, /2,500,000 of 4,000,000 \(62\.5%\)/);
  assert.match(stdout, /an estimate: +\$37\.50 at \$15 per million/);
  assert.match(stdout, /^Compression +2,200,000\nDedup +250,000\nOptimisation +50,000$/m);
  assert.match(stdout, /^Kept out of a context +2,450,000\nShortened on request +50,000$/m);
  assert.match(stdout, /^github\/list_issues +2 +3,000,000 +800,000 +2,200,000 +73\.3% +1 of 1$/m);
  assert.match(stdout, /It does not see prompts[^]*servers that are not wrapped/);
  assert.match(stdout, /skipped in savings-log.jsonl: 2$/m);
});

test('a bad config.json and a pause come first, and stay out of the JSON', async (t) => {
  const box = sandbox(t, { servers: { x: { levle: 'off' } } });
  await box.run(['pause']);
  const warnings =
    /^Nothing is shortened until this is fixed: .*config\.json: servers\.x\.levle.*\n\nPaused: everything/;
  assert.match((await box.run(['stats'])).stdout, warnings);
  const { stdout, stderr } = await box.run(['stats', '--json']);
  assert.match(stderr, warnings);
  assert.equal(JSON.parse(stdout).calls, 0);
});

test('a loss is shown as one', async (t) => {
  const box = sandbox(t);
  record(box, {}, { mechanism: 'retrieval', before: 0, after: 100_600 });
  assert.match((await box.run(['stats'])).stdout, /: -100,000 of 1,000 .*\n.* -\$0\.30 /);
});

test('--by prints one table with its total', async (t) => {
  const box = sandbox(t);
  record(box, { time: Date.parse('2026-03-11T12:00Z') });
  const names = {
    day: '2026-03-11',
    week: '2026-03-09',
    project: 'shop',
    client: 'cursor',
    server: 'github',
    tool: 'github/list_issues',
  };
  for (const [by, name] of Object.entries(names)) {
    const { stdout } = await box.run(['stats', '--by', by], { env: { TZ: 'UTC0' } });
    const [, row, total] = stdout.split('\n').map((line) => line.split(/ {2,}/));
    assert.deepEqual(row, [name, '1', '1,000', '400', '600', '60.0%', '0 of 1']);
    assert.deepEqual(total, ['Total', ...row.slice(1)]);
  }
});

test('days are those of the local time zone', async (t) => {
  const box = sandbox(t);
  record(box, { time: Date.parse('2026-03-11T20:00Z') });
  const dayIn = async (TZ) => (await statsOf(box, { env: { TZ } })).byDay[0].name;
  assert.deepEqual([await dayIn('America/Los_Angeles'), await dayIn('Asia/Tokyo')], ['2026-03-11', '2026-03-12']);
});

test('control characters in names do not reach the terminal', async (t) => {
  const box = sandbox(t);
  record(box, { tool: 'a\u001b[2J\nb' });
  const { stdout } = await box.run(['stats']);
  assert.ok(stdout.includes(String.raw`github/a\u{1b}[2J\nb`) && !stdout.includes('\u001b'));
});

test('a bad flag or an unreadable log gets a clear error', async (t) => {
  const box = sandbox(t);
  mkdirSync(join(box.data, 'savings-log.jsonl'), { recursive: true });
  for (const [flags, message] of [
    [['--by', 'month'], /possible values: day, week/],
    [['--price', 'NaN'], /expected a number/],
    [[], /cannot read the savings log in .*\.shadowshield/],
  ]) {
    const { code, stderr } = await box.run(['stats', ...flags]);
    assert.notEqual(code, 0);
    assert.match(stderr, message);
  }
});

test('dashboard makes the page and hands it to the browser', { skip: process.platform !== 'linux' }, async (t) => {
  const box = sandbox(t);
  const [page, opened] = [join(box.data, 'dashboard.html'), join(box.work, 'opened')];
  const run = () => box.run(['dashboard'], { env: { PATH: box.work } });
  const without = await run();
  assert.deepEqual([without.code, without.stdout, existsSync(page)], [0, `${page}\n`, true]);
  assert.match(without.stderr, /could not start a browser/);

  const written = () => (existsSync(opened) ? readFileSync(opened, 'utf8') : '');
  writeFileSync(join(box.work, 'xdg-open'), '#!/bin/sh\necho "$1" > opened\n', { mode: 0o755 });
  assert.equal((await run()).stderr, '');
  for (let tries = 0; tries < 200 && !written(); tries++) await setTimeout(50);
  assert.equal(written(), `${page}\n`);
});
