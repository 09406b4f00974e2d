import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import corpus from '../bench/corpus.js';
import { tokens } from './support/mcp.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';
import { auditOf, claudeCode } from './support/transcripts.mjs';

const bench = (box, ...args) => box.run(args, { program: [process.execPath, join(ROOT, 'bench/run.js')] });
const orders = Array.from({ length: 40 }, (_, n) => ({ id: 1000 + n, status: 'paid', coupon: null, total: n * 7 }));
const ORDERS = JSON.stringify(orders, null, 2);

test('the bench measures a corpus through the proxy, and leaves the data folder alone', async (t) => {
  const box = sandbox(t);
  box.write('mine/api/orders.json', ORDERS);
  box.write('mine/api/SOURCES.tsv', 'not a result');
  box.write('mine/note.txt', 'Too short to shorten.');
  const { code, stdout, stderr } = await bench(box, '--corpus', 'mine', '--rounds', '1');
  assert.equal(code, 0, stderr);
  const rows = stdout.split('\n').map((line) =>
    line
      .replaceAll(',', '')
      .split(/ *\| */)
      .slice(1, -1),
  );
  const row = Object.fromEntries(rows.map(([title, ...cells]) => [title, cells.map(parseFloat)]));

  const short = tokens('Too short to shorten.');
  assert.deepEqual(row.mine, [1, short, short, 0]);
  assert.deepEqual(row.all.slice(0, 2), [2, tokens(ORDERS) + short]);
  assert.ok(row.api[3] > 10, stdout);
  for (const cost of ['Start', 'Small call', 'First large result', 'Later results', 'Tool list']) {
    assert.ok(Number.isFinite(row[cost][0]), stdout);
  }
  assert.equal(existsSync(box.data), false);
});

test('a corpus that cannot be measured is refused by name', async (t) => {
  const box = sandbox(t);
  box.write('empty/nothing.txt', '');
  box.write('images/logo.png', Buffer.from([0x89, 0x50]));
  for (const [folder, cause] of Object.entries({
    gone: /ENOENT.*gone/,
    empty: /no text in .*empty/,
    images: /logo\.png is not UTF-8/,
  })) {
    const { code, stderr } = await bench(box, '--corpus', folder);
    assert.equal(code, 1);
    assert.match(stderr, cause);
  }
});

test('a result grown for --scaling is one JSON list of the size asked for, with no repeats', () => {
  const grown = corpus.grow({ name: 'orders.json', text: ORDERS }, 1e6);
  assert.ok(Math.abs(grown.length - 1e6) < ORDERS.length);
  const records = JSON.parse(grown).map((record) => JSON.stringify(record));
  assert.equal(new Set(records).size, records.length);
});

test('the bench gives the saving on whole conversations, at the level asked for', async (t) => {
  const box = sandbox(t);
  const note = 'Too short to shorten.';
  box.write('mine/a.jsonl', claudeCode().call('mcp__shop__list', {}, ORDERS).call('Bash', {}, note).done());
  const { wouldSave } = await auditOf(box, 'mine');
  const { stdout } = await bench(box, '--transcripts', 'mine');
  const all = tokens(ORDERS) + tokens(note);
  assert.ok(wouldSave > 0);
  assert.match(
    stdout.replaceAll(',', ''),
    new RegExp(`all +\\| +2 \\| +${all} \\| +${all - wouldSave} \\|[^]*bill saved: \\d`),
  );
  assert.equal(
    JSON.parse((await bench(box, '--transcripts', 'mine', '--level', 'off', '--json')).stdout).total.wouldSave,
    0,
  );
});

test("the audit's speed is measured on transcripts that repeat no request", async (t) => {
  const box = sandbox(t);
  const text = claudeCode().call('mcp__shop__list', {}, ORDERS).done();
  box.write('mine/a.jsonl', text);
  const speed = async (...args) => JSON.parse((await bench(box, '--audit', '0.05', '--json', ...args)).stdout);
  const copied = await speed('--transcripts', 'mine');
  assert.equal(copied.resultTokens, Math.ceil(50_000 / text.length) * tokens(ORDERS));
  const made = await speed();
  assert.ok(made.mb >= 0.05 && made.resultTokens > 1000 && made.seconds > 0, JSON.stringify(made));
});
