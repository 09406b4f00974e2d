import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assemble } from '../crates/ledger/page/assemble.mjs';
import { atEachWidth, figures, inBrowser, open, openWith, refreshed, tableOf } from './support/dashboard.mjs';
import { MIXED_EVENTS, record, statsOf } from './support/ledger.mjs';
import { connect, handleIn, proxied, realServer, textOf, tokens } from './support/mcp.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';
import { auditOf, claudeCode, passingTests } from './support/transcripts.mjs';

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
  // The list says which tools only read. What the two lists cost is part of the figures.
  const [before, after] = await Promise.all([direct, shielded].map(async (client) => (await client.listTools()).tools));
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
  const definitions = stats.byTool.find(({ name }) => name === '(tool definitions)');
  const sizeOf = (tools) =>
    tokens(JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.inputSchema])));
  const slimmed = sizeOf(before) - sizeOf(after);
  assert.ok(Math.abs(definitions.saved - slimmed) <= 25, `definitions: ${definitions.saved} against ${slimmed}`);
  for (const [name, own] of Object.entries({ ...counted, saved: counted.before - counted.after })) {
    const booked = stats[name] - definitions[name];
    assert.ok(Math.abs(booked - own) <= 0.02 * own, `${name}: ${booked} against the client's ${own}`);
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
  assert.deepEqual(await figures(page, 'this-week', 'last-week'), [900, 600]);
  await page.selectOption('#range', '7');
  assert.deepEqual(await page.evaluate('Chart.getChart("trend").data.datasets[0].data'), [0, 0, 0, 0, 600, 900, 0]);

  await page.clock.setFixedTime('2026-03-17T03:00Z');
  await refreshed(page, '#this-week:text-is("0")');
  assert.deepEqual(await figures(page, 'last-week'), [900]);
});

test('an empty page says what to do, and fills without a reload', inBrowser, async (t) => {
  const { box, page } = await openWith(t, []);
  assert.match(await page.innerText('main'), /shadowshield-mcp audit[^]*No calls yet[^]*shadowshield-mcp install/);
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

  for (const key of 'Tab Enter Tab ArrowDown Tab 1 5 Tab Enter'.split(' ')) await page.keyboard.press(key);
  await page.getByRole('button', { name: 'Show all 8' }).press('Space');
  assert.deepEqual([await page.isVisible('#days'), (await tableOf(page, 'By tool')).length], [true, 8]);

  await page.reload();
  await page.locator('#report').waitFor();
  assert.deepEqual(
    [await isDark(), await page.innerText('#money'), await page.inputValue('#range')],
    [false, '$30.00', '7'],
  );
});

atEachWidth('a refused price says why, and leaves the last good one', async (t, options) => {
  const { page } = await openWith(t, [{ before: 1_000_400 }], options);
  const type = async (text) => {
    await page.locator('#price').selectText();
    await page.keyboard.type(text);
    return [await page.innerText('#money'), await page.innerText('#price-refusal')];
  };
  assert.match(await page.innerText('.money'), /if sent once, not your bill/);
  assert.deepEqual(await type('15'), ['$15.00', '']);
  assert.deepEqual(await type('99999999'), ['–', 'The price can be $1000 at most.']);
  await page.reload();
  await page.locator('#report').waitFor();
  assert.deepEqual([await page.inputValue('#price'), await page.innerText('#money')], ['15', '$15.00']);

  assert.deepEqual(await type('2,5'), ['$2.50', '']);
  assert.match((await type('1,000'))[1], /comma/);
  assert.match((await type('-1'))[1], /such as 3/);
  assert.deepEqual(await type('112.50'), ['$112.50', '']);
  assert.ok(await page.locator('#price').evaluate((input) => input.scrollWidth <= input.clientWidth), 'not clipped');
  return page;
});

atEachWidth('a long tool name breaks no word in the other recent calls', async (t, options) => {
  const usual = [{ reason: 'json' }, { mechanism: 'optimization' }, { mechanism: 'dedup', reason: 'reference' }];
  const { page } = await openWith(t, [{ tool: 'list_pull_request_review_comments_'.repeat(6) }, ...usual], options);
  const broken = await page.locator('#recent tbody tr:not(:last-child) :is(bdi, small, b)').evaluateAll((words) =>
    words.flatMap((word) => {
      const range = document.createRange();
      range.selectNodeContents(word);
      return range.getClientRects().length > 1 ? word.textContent : [];
    }),
  );
  assert.deepEqual(broken, []);
  return page;
});

atEachWidth('a tool that loses tokens stands out with its setting, and columns sort', async (t, options) => {
  const busy = Array.from({ length: 120 }, (_, index) => ({ tool: `tool-${index}`, before: 5000 + index }));
  const lost = { tool: 'get_file', mechanism: 'retrieval', charged_to: 'compression', before: 0, after: 700 };
  const { page } = await openWith(t, [{ tool: 'get_file' }, lost, ...busy], options);
  assert.match(await page.innerText('#losers'), /github\/get_file has lost 100 tokens/);
  assert.deepEqual(JSON.parse(await page.locator('#losers code').first().innerText()), {
    servers: { github: { tools: { get_file: { level: 'off' } } } },
  });

  const names = async () => (await tableOf(page, 'By tool')).map(([name]) => name.split(' ')[0]);
  const sortBy = (name) => page.getByRole('table', { name: 'By tool' }).getByRole('button', { name }).click();
  assert.deepEqual(await names(), ['tool-119', 'tool-118', 'tool-117', 'tool-116', 'tool-115', 'get_file']);
  await sortBy(/^Retrieved/);
  assert.equal((await names())[0], 'get_file');
  await sortBy(/^Tool/);
  assert.deepEqual((await names()).slice(0, 4), ['(others)', 'get_file', 'tool-21', 'tool-22']);
  await sortBy(/^Tool/);
  assert.deepEqual(
    [(await names())[0], await page.getAttribute('[aria-sort]', 'aria-sort')],
    ['tool-119', 'descending'],
  );
  return page;
});

atEachWidth('two projects of one name have a row each', async (t, options) => {
  const events = ['/work/app', '/work/app', '/play/app'].map((folder) => ({ project: 'app', folder }));
  const { page } = await openWith(t, [...events, { folder: '/work/shop', before: 500 }], options);
  const rows = (await tableOf(page, 'By project')).map(([name, , saved]) => `${name}: ${saved}`);
  assert.deepEqual(rows, ['app /work/app: 1,200', 'app /play/app: 600', 'shop: 100']);
  return page;
});

atEachWidth("days are the browser's, and add up, whatever the writer's time zone", async (t, options) => {
  // For the writer in Auckland, the last call is on Monday. In Los Angeles it is still Sunday.
  const times = ['2025-12-01T20:00Z', '2026-03-14T20:00Z', '2026-03-15T20:00Z'];
  const events = times.map((time, at) => ({ time: Date.parse(time), before: 500 + 100 * at }));
  const zones = { writerZone: 'Pacific/Auckland', timezoneId: 'America/Los_Angeles', now: '2026-03-15T21:00Z' };
  const { page } = await openWith(t, events, { ...options, ...zones });
  await page.getByText('As a table').click();
  const days = (await tableOf(page, 'Tokens saved per day')).map(([name, , saved]) => `${name}: ${saved}`);
  assert.deepEqual(days.slice(0, 2), ['2026-03-15: 300', '2026-03-14: 200']);
  assert.deepEqual(await figures(page, 'saved', 'this-week'), [600, 500]);
  assert.match(await page.innerText('#range-total'), /^600 in /);
  return page;
});

atEachWidth(
  'the range has a total and sets the headline, and the week names what it compares with',
  async (t, options) => {
    // Two days of this week; one of last week by this day, and one after it; and one long ago.
    const saved = { '03-09': 10, '03-10': 20, '03-03': 400, '03-06': 5000, '01-05': 60_000 };
    const events = Object.entries(saved).map(([day, tokens]) => ({
      time: Date.parse(`2026-${day}T12:00Z`),
      before: 400 + tokens,
    }));
    const { page } = await openWith(t, events, { ...options, timezoneId: 'UTC', now: '2026-03-10T15:00Z' });
    assert.deepEqual(await figures(page, 'saved', 'calls'), [65_430, 5]);
    await page.selectOption('#range', '7');
    assert.deepEqual(await figures(page, 'saved', 'calls', 'compression'), [5030, 3, 5030]);
    assert.equal(await page.innerText('#range-total'), '5,030 in 7 days');
    assert.equal(await page.innerText('#week-change'), '370 less than the 400 saved by Tue last week');
    return page;
  },
);

atEachWidth('what was done is explained, and leads to show', async (t, options) => {
  const { page } = await openWith(
    t,
    [
      { mechanism: 'untouched', reason: 'small', after: 1000 },
      { mechanism: 'dedup', reason: 'reference', handle: 'ss:0123456789ab' },
    ],
    options,
  );
  const text = await page.innerText('#report');
  assert.match(text, /Dedup reference The model had this result already/);
  assert.match(text, /Untouched small The result was too short/);
  assert.match(text, /Retrieved is how often the model fetched the original/);
  await page.click('#recent summary');
  assert.ok(await page.getByText('shadowshield-mcp show ss:0123456789ab').isVisible());
  return page;
});

atEachWidth('erased savings leave an open page', async (t, options) => {
  const { box, page } = await openWith(t, [{}], options);
  for (const name of ['savings-log.jsonl', 'ledger', 'dashboard-data.js'])
    rmSync(join(box.data, name), { recursive: true });
  await refreshed(page, '#missing');
  assert.doesNotMatch(await page.innerText('body'), /600|since|list_issues/);
  return page;
});

atEachWidth('a pause and a bad config.json are at the top, while they last', async (t, options) => {
  const { box, page } = await openWith(t, [{}], options);
  await box.run(['pause', '--server', 'github']);
  await refreshed(page, '#status :text("Paused: github")');
  assert.ok((await page.locator('#status').boundingBox()).y < 100);
  box.configure({ levle: 'off' });
  await box.run(['resume']);
  await refreshed(page, '#status :text("levle")');
  assert.match(
    await page.innerText('#status'),
    /^Nothing is shortened until config\.json is fixed\n[^]*config\.json: levle/,
  );
  assert.doesNotMatch(await page.innerText('#status'), /Paused/);
  return page;
});

atEachWidth('dashboard audits the transcripts, and the page shows the bill and what to change', async (t, options) => {
  const box = sandbox(t);
  const markup = `<img src=x>${'W'.repeat(80)}`;
  const conversation = claudeCode({ cwd: `/work/${markup}` }).call(
    'Bash',
    { command: 'cargo test' },
    passingTests(300),
  );
  box.write('../home/.claude/projects/shop/a.jsonl', conversation.call(`mcp__shop__${markup}`, {}, 'None.').done());
  await box.run(['dashboard'], { env: { PATH: box.work } });
  const page = await open(t, box.data, options);
  const audit = await auditOf(box);
  const percent = ({ share }) => `${(100 * share).toFixed(1)}%`;

  assert.equal(await page.innerText('#bill'), `$${audit.bill.dollars.toFixed(2)}`);
  assert.deepEqual(
    await page.locator('#bill-parts dd:last-child').allInnerTexts(),
    Object.values(audit.parts).map(percent),
  );
  const forecast = await page.innerText('#forecast');
  assert.ok(
    forecast.includes(audit.wouldSave.toLocaleString('en')) &&
      forecast.includes(`${percent(audit.forecast)} of the bill`),
  );
  assert.match(await page.innerText('#advice'), /Claude Code is not covered[^]*install --client claude-code/);
  await page.getByText('The bill by tool').click();
  assert.deepEqual(
    (await tableOf(page, 'Results of each tool')).map(([name]) => name),
    ['Bash built-in', `${markup} shop`],
  );
  assert.equal((await tableOf(page, 'Bill of each project'))[0][0], `/work/${markup}`);
  assert.deepEqual([await page.locator('img').count(), await page.isVisible('#no-audit')], [0, false]);
  return page;
});
