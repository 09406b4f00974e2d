import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { assemble } from '../crates/ledger/page/assemble.mjs';
import { MIXED_EVENTS, record, statsOf } from './support/ledger.mjs';
import { connect, handleIn, proxied, realServer, textOf, tokens } from './support/mcp.mjs';
import { CHROMIUM, QUIET_BROWSER, needs } from './support/programs.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';

const inBrowser = needs(CHROMIUM, 'Chromium');

let browser;
before(async () => (browser = CHROMIUM && (await chromium.launch({ executablePath: CHROMIUM, args: QUIET_BROWSER }))));
after(() => browser?.close());

/** Opens the page in a folder. An error on it, or a request for anything but a file, fails the test. */
async function open(t, folder, { now, ...options } = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith('file:') || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (now) await page.clock.setFixedTime(now);
  await page.goto(pathToFileURL(join(folder, 'dashboard.html')).href);
  await page.locator('main > :visible').waitFor();
  return page;
}

async function openWith(t, events, options) {
  const box = sandbox(t);
  record(box, ...events);
  await statsOf(box, { env: { TZ: options?.timezoneId ?? process.env.TZ } });
  return { box, page: await open(t, box.data, options) };
}

const numberIn = (text) => Number(text.replace(/[^\d.-]/g, ''));
const figures = (page, ...ids) => Promise.all(ids.map(async (id) => numberIn(await page.innerText(`#${id}`))));
const cells = (table) =>
  table.locator('tbody tr').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
const tableOf = (page, name) => cells(page.getByRole('table', { name }));

test('dashboard.html is what its sources assemble to', () => {
  const page = readFileSync(join(ROOT, 'dashboard.html'), 'utf8').replaceAll('\r\n', '\n');
  assert.ok(page === assemble(), 'run: node crates/ledger/page/assemble.mjs');
  assert.match(page, /Copyright \(c\) .* Chart\.js Contributors/);
});

test('after real calls, the page and stats show what the client counted itself', inBrowser, async (t) => {
  const box = sandbox(t);
  for (let index = 0; index < 240; index++) box.write(`src/module-${index % 8}/handler-${index}.js`, '');
  const notes = box.write('notes.md', readFileSync(join(ROOT, 'LICENSE')));
  const server = realServer('filesystem', box.work);
  const [direct, shielded] = await Promise.all([connect(box, server), connect(box, proxied(server))]);
  const counted = { before: 0, after: 0 };
  async function call(tool, input) {
    const text = textOf(await shielded.call(tool, input));
    counted.after += tokens(text);
    if (tool !== 'shadowshield_expand') counted.before += tokens(textOf(await direct.call(tool, input)));
    return text;
  }
  await call('list_allowed_directories');
  await call('search_files', { path: box.work, pattern: '**/*.js' });
  await call('directory_tree', { path: box.work });
  await call('read_text_file', { path: notes });
  await call('shadowshield_expand', { handle: handleIn(await call('read_text_file', { path: notes })) });
  await shielded.close();

  // Opened first, so that it shows what the proxy left behind and not what stats did.
  const page = await open(t, box.data);
  const shown = await figures(page, 'saved', 'before', 'after', 'calls', 'dedup', 'compression', 'optimization');
  const stats = await statsOf(box);
  const { dedup, compression, optimization } = stats.byMechanism;
  assert.deepEqual(shown, [stats.saved, stats.before, stats.after, stats.calls, dedup, compression, optimization]);
  assert.deepEqual([stats.calls, stats.retrievals], [6, 1]);
  assert.ok(compression > 0 && dedup < 0, 'a reference that was redeemed is a loss');
  for (const [name, own] of Object.entries({ ...counted, saved: counted.before - counted.after })) {
    assert.ok(Math.abs(stats[name] - own) <= 0.02 * own, `${name}: ${stats[name]} against the client's ${own}`);
  }
});

test('the page shows each figure of the ledger', inBrowser, async (t) => {
  const { page } = await openWith(t, [...MIXED_EVENTS, 'torn']);
  const ids = ['saved', 'share', 'money', 'compression', 'dedup', 'optimization', 'kept-out', 'requested'];
  assert.deepEqual(await figures(page, ...ids), [2_500_000, 62.5, 7.5, 2_200_000, 250_000, 50_000, 2_450_000, 50_000]);
  assert.deepEqual(await tableOf(page, 'By project'), [['shop', '5', '2,500,000', '62.5%', '33.3%']]);
  assert.equal((await tableOf(page, 'By client'))[0][0], 'cursor');
  assert.deepEqual((await tableOf(page, 'By server'))[0], ['github', '3', '2,450,000', '74.2%', '50.0%']);
  assert.deepEqual((await tableOf(page, 'By tool'))[0], ['list_issues github', '2', '2,200,000', '73.3%', '100.0%']);
  const recent = (await tableOf(page, 'Recent calls')).map((row) => row.at(-1));
  assert.deepEqual(recent, ['-200,000', '50,000', '0', '250,000', '2,400,000']);
  assert.match(await page.innerText('#skipped'), /^1 unreadable line skipped/);
});

test('days and weeks are local, and run up to the moment of viewing', inBrowser, async (t) => {
  // In Tokyo: a Sunday, the Monday after it, and a look on Tuesday.
  const events = [{ time: Date.parse('2026-03-08T14:00Z') }, { time: Date.parse('2026-03-08T16:00Z'), before: 1300 }];
  const { page } = await openWith(t, events, { timezoneId: 'Asia/Tokyo', now: '2026-03-10T03:00Z' });
  assert.deepEqual(await figures(page, 'this-week', 'last-week', 'week-change'), [900, 600, 900]);
  await page.selectOption('#range', '7');
  assert.deepEqual(await page.evaluate('Chart.getChart("trend").data.datasets[0].data'), [0, 0, 0, 0, 600, 900, 0]);

  await page.clock.setFixedTime('2026-03-17T03:00Z');
  await page.locator('#this-week', { hasText: /^0$/ }).waitFor();
  assert.deepEqual(await figures(page, 'last-week'), [900]);
});

test('an empty page says what to do, and fills without a reload', inBrowser, async (t) => {
  const { box, page } = await openWith(t, []);
  assert.match(await page.innerText('main'), /No calls yet[^]*shadowshield-mcp install/);
  record(box, {}, { mechanism: 'retrieval', before: 0, after: 1000 });
  await statsOf(box);
  await page.locator('#report').waitFor();
  assert.deepEqual([await page.innerText('#saved'), await page.innerText('#share')], ['-400', '40.0% more']);
  assert.equal(await page.isVisible('#empty'), false);
});

test("the repository's copy points to the user's own", inBrowser, async (t) => {
  assert.match(await (await open(t, ROOT)).innerText('main'), /shadowshield-mcp dashboard/);
});

test('names stay text, and long ones fit a phone', inBrowser, async (t) => {
  const name = `</script><img src=x onerror="document.title=1">\u2028${'W'.repeat(150)}`;
  const event = { project: name, client: name, server: name, tool: name, reason: name, before: 4e9 };
  const { page } = await openWith(t, [event], { viewport: { width: 360, height: 740 } });
  for (const by of ['project', 'client', 'server']) assert.equal((await tableOf(page, `By ${by}`))[0][0], name);
  assert.deepEqual((await tableOf(page, 'Recent calls'))[0].slice(1, 4), [
    `${name} ${name}`,
    `Compression ${name}`,
    name,
  ]);
  assert.equal(await page.locator('img').count(), 0);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);
});

test('every control works from the keyboard, and choices are remembered', inBrowser, async (t) => {
  const events = Array.from({ length: 8 }, (_, index) => ({ tool: `tool-${index}`, before: 250_400 }));
  const { page } = await openWith(t, events, { colorScheme: 'dark' });
  const isDark = async () =>
    (await page.evaluate('getComputedStyle(document.body).backgroundColor')).match(/\d+/)[0] < 128;
  assert.deepEqual([await isDark(), (await tableOf(page, 'By tool')).length], [true, 5]);

  for (const key of 'Tab Enter Tab 1 5 Tab ArrowDown Tab Enter Tab Space'.split(' ')) await page.keyboard.press(key);
  assert.deepEqual([await page.isVisible('#days'), (await tableOf(page, 'By tool')).length], [true, 8]);

  await page.reload();
  await page.locator('#report').waitFor();
  assert.deepEqual(
    [await isDark(), await page.innerText('#money'), await page.inputValue('#range')],
    [false, '$30.00', '90'],
  );
  await page.fill('#price', '-1');
  assert.equal(await page.innerText('#money'), '–');
});
