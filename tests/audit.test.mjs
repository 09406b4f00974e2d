// The audit's bill, forecast and advice.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { statsOf } from './support/ledger.mjs';
import { handleIn, tokens } from './support/mcp.mjs';
import { EXECUTABLE, ROOT, sandbox } from './support/sandbox.mjs';
import { auditOf, claudeCode, jsonLines, orderList, passingTests } from './support/transcripts.mjs';

const [LOG, ORDERS] = [passingTests(200), orderList(60)];
const SOURCE = Array.from({ length: 80 }, (_, n) => `export const limit${n} = computeLimit(${n}, 'orders', defaults);`);
const numbered = (content) =>
  content
    .split('\n')
    .map((line, at) => `${at + 1}\t${line}`)
    .join('\n');
const testRun = (options) => claudeCode(options).prompt('Go').call('Bash', { command: 'cargo test' }, LOG);
const near = (actual, expected, margin = 2e-6) =>
  assert.ok(Math.abs(actual - expected) <= margin, `${actual} is not ${expected}`);

test('each part pays for its cache writes, and for each time that it is read again', async (t) => {
  const box = sandbox(t);
  const path = box.write('a.jsonl', testRun().call('Bash', { command: 'true' }, '').done());
  const { parts, bill, forecast, wouldSave, resultTokens, byTool } = await auditOf(box, path);
  const [write, read, output] = [3.75e-6, 0.3e-6, 15e-6];
  assert.deepEqual([resultTokens, byTool[0].name, byTool[0].calls], [tokens(LOG), 'Bash', 2]);
  near(parts.startingContext.dollars, 10_000 * (write + 2 * read));
  near(parts.toolResults.dollars, tokens(LOG) * (write + read));
  near(parts.output.dollars, 300 * output + 100 * (2 * write + read));
  near(parts.prompts.dollars, write + 2 * read);
  assert.equal(parts.unattributed.tokens, 0);
  assert.ok(wouldSave > tokens(LOG) / 2);
  near(forecast.share, (wouldSave * (write + read)) / bill.dollars, 1e-4);

  const { stdout } = await box.run(['audit', path]);
  assert.match(stdout, /^Tool results +[\d,]+ +\$0\.01 +1\d\.\d%$/m);
  assert.match(
    stdout,
    new RegExp(`^Forecast: ShadowShield would have saved ${wouldSave.toLocaleString('en')} of`, 'm'),
  );
  assert.equal(existsSync(box.data), false, 'it makes no data folder');
});

test('a result costs nothing after a compaction', async (t) => {
  const box = sandbox(t);
  const conversation = testRun();
  conversation.done();
  const audit = await auditOf(box, box.write('a.jsonl', conversation.compact().prompt('Go on').done()));
  assert.equal(audit.parts.toolResults.tokens, tokens(LOG));
});

test('an unknown model has tokens and no price, until it is given one', async (t) => {
  const box = sandbox(t);
  const path = box.write('a.jsonl', claudeCode({ model: 'claude-sonnet-4-9' }).done());
  const audit = await auditOf(box, path);
  assert.deepEqual(audit.bill, { tokens: 10_100, dollars: null, share: 1 });
  assert.deepEqual([audit.shareOf, audit.unpricedModels], ['tokens', ['claude-sonnet-4-9']]);
  assert.doesNotMatch((await box.run(['audit', path])).stdout, /\$/);
  near((await auditOf(box, path, '--price', 'claude-sonnet-4-9=2,10,0.5,4')).bill.dollars, 0.041);
});

test('the bill goes by project and week, and --since and --project narrow it', async (t) => {
  const box = sandbox(t);
  box.write('all/a.jsonl', testRun({ cwd: '/work/app', time: '2026-03-08T23:50Z' }).rest(30).done());
  box.write('all/b.jsonl', claudeCode({ cwd: '/work/app/web' }).done());
  box.write('all/c.jsonl', claudeCode({ cwd: '/work/apple', start: 500 }).done());
  const requests = (rows) => Object.fromEntries(rows.map((row) => [row.name, row.requests]));
  const audit = await auditOf(box, 'all');
  assert.deepEqual(requests(audit.byProject), { '/work/app': 2, '/work/app/web': 1, '/work/apple': 1 });
  assert.deepEqual(requests(audit.byWeek), { '2026-03-02': 1, '2026-03-09': 3 });
  assert.deepEqual(requests((await auditOf(box, 'all', '--project', '/work/app/')).byProject), {
    '/work/app': 2,
    '/work/app/web': 1,
  });
  const since = await auditOf(box, 'all', '--since', '2026-03-09');
  assert.deepEqual([since.requests, since.from, since.resultTokens], [3, '2026-03-09', 0]);
});

test('bad input gets a clear error, and a machine without transcripts a hint', async (t) => {
  const box = sandbox(t);
  for (const [args, message] of [
    [['gone'], /cannot read gone/],
    [[box.write('notes.txt', 'Not a transcript.')], /found no transcript .* in .*notes\.txt/],
    [['--since', 'last week'], /expected a date such as/],
    [['--price', 'm=1'], /expected INPUT,OUTPUT/],
  ]) {
    const { code, stderr } = await box.run(['audit', ...args]);
    assert.notEqual(code, 0);
    assert.match(stderr, message);
  }
  assert.match((await box.run(['audit'])).stdout, /^No conversation found/);
});

/** Makes calls through the real hook. Returns the transcripts with and without it, and the tokens between them. */
async function throughHook(box, calls) {
  const [plain, shielded] = [0, 1].map(() => claudeCode({ time: Date.now() - 60_000 }).prompt('Go'));
  let saved = 0;
  for (const [tool_name, tool_input, tool_response, render] of calls) {
    const tool_use_id = shielded.ask(tool_name, tool_input);
    const transcript_path = box.write('live.jsonl', shielded.rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    const ids = { session_id: shielded.sessionId, prompt_id: shielded.promptId(), tool_use_id, transcript_path };
    const input = JSON.stringify({ hook_event_name: 'PostToolUse', ...ids, tool_name, tool_input, tool_response });
    const { stdout } = await box.run(['hook'], { input, program: [EXECUTABLE] });
    const toolUseResult = JSON.parse(stdout || '{}').hookSpecificOutput?.updatedToolOutput ?? tool_response;
    plain.call(tool_name, tool_input, render(tool_response));
    shielded.result(tool_use_id, render(toolUseResult), { toolUseResult });
    saved += tokens(render(tool_response)) - tokens(render(toolUseResult));
  }
  return { plain, shielded, saved, last: shielded.rows.at(-1).message.content[0].content };
}

const bash = (command, stdout) => ['Bash', { command }, { stdout, stderr: '' }, (response) => response.stdout];
const listOrders = [
  'mcp__shop__list',
  {},
  [{ type: 'text', text: ORDERS }],
  (blocks) => blocks.map(({ text }) => text).join('\n'),
];
const readFile = (file_path, lines) => [
  'Read',
  { file_path },
  {
    type: 'text',
    file: {
      filePath: file_path,
      content: lines.join('\n'),
      startLine: 1,
      numLines: lines.length,
      totalLines: lines.length,
    },
  },
  ({ file }) => numbered(file.content),
];

test('the forecast is what the hook really saves, and books and stores nothing', async (t) => {
  const [live, box] = [sandbox(t), sandbox(t)];
  const reads = [readFile('/work/a.js', SOURCE), readFile('/work/a.js', [...SOURCE, '// The end.'])];
  const { plain, saved } = await throughHook(live, [
    bash('cargo test', LOG),
    listOrders,
    listOrders,
    ...reads,
    bash('pwd', '/work'),
  ]);
  mkdirSync(box.data);
  const { wouldSave } = await auditOf(box, box.write('a.jsonl', plain.done()));
  assert.ok(saved > 3000);
  near(wouldSave, saved, saved / 50);

  const files = readdirSync(box.data, { recursive: true }).filter((name) => /\.\w+$/.test(name));
  assert.deepEqual(files.map((name) => name.replace('\\', '/')).sort(), ['ledger/audit.js', 'ledger/publish.lock']);
  assert.doesNotMatch(readFileSync(join(box.data, 'ledger/audit.js'), 'utf8'), /cargo|adds_up|paid|computeLimit/);

  box.configure({ level: 'off' });
  assert.equal((await auditOf(box, 'a.jsonl')).wouldSave, 0, "it follows the user's settings");
});

test('pointers are forecast only while the model still has the lines', async (t) => {
  const box = sandbox(t);
  const read = (conversation, lines) =>
    conversation.call('Read', { file_path: '/work/a.js' }, numbered(lines.join('\n')));
  async function forecastAfter(between) {
    const conversation = read(claudeCode().prompt('Go'), SOURCE);
    between(conversation);
    return (await auditOf(box, box.write('a.jsonl', read(conversation, [...SOURCE, '// The end.']).done()))).wouldSave;
  }
  assert.ok((await forecastAfter((it) => it.prompt('Again'))) > tokens(SOURCE.join('\n')) / 2);
  for (const between of [(it) => it.compact(), (it) => it.rest(45), (it) => it.prompt('word '.repeat(70_000))]) {
    assert.equal(await forecastAfter(between), 0, String(between));
  }
});

test('work with ShadowShield on shows what it saved, less retrievals and repeated calls', async (t) => {
  const box = sandbox(t);
  const { shielded, saved, last } = await throughHook(box, [listOrders, bash('cargo test', LOG)]);
  shielded.call('Bash', { command: 'cargo test' }, LOG);
  shielded.call('mcp__shadowshield__shadowshield_expand', { handle: handleIn(last) }, LOG);
  const audit = await auditOf(box, box.write('a.jsonl', shielded.done()));
  const { saved: booked, retrievals, repeats, net } = audit.shielded;
  assert.deepEqual([booked.calls, booked.resultTokens], [2, (await statsOf(box)).saved]);
  near(booked.resultTokens, saved, 5);
  assert.deepEqual([retrievals.calls, retrievals.resultTokens, repeats.calls], [1, tokens(LOG), 1]);
  assert.ok(retrievals.bill.tokens > 10_000 + tokens(LOG), 'the request that only retrieved is part of the cost');
  assert.ok(net.dollars < 0);

  const elsewhere = await auditOf(sandbox(t), join(box.work, 'a.jsonl'));
  assert.deepEqual([elsewhere.shielded.saved.calls, elsewhere.shielded.notInLedger], [0, 2]);
});

const adviceOf = async (box, text) => {
  const { advice } = await auditOf(box, box.write('a.jsonl', text));
  return Object.fromEntries(advice.map(({ kind, finding, step }) => [kind, `${finding} ${step}`]));
};

test('there is no advice without a figure', async (t) => {
  assert.deepEqual(await adviceOf(sandbox(t), claudeCode().prompt('Hello').done()), {});
});

test('servers that are unused or not covered are named, until install has run', async (t) => {
  const box = sandbox(t);
  const mcpServers = { 'my.shop': { command: 'shop' }, jira: { command: 'jira' } };
  const config = box.write('../home/.claude.json', JSON.stringify({ mcpServers }));
  const text = testRun().call('mcp__my_shop__list', {}, ORDERS).done();
  const advice = await adviceOf(box, text);
  assert.deepEqual(Object.keys(advice), ['install', 'uncovered-server', 'unused-server']);
  assert.match(
    advice['uncovered-server'],
    /my\.shop in Claude Code is not covered: [\d,]+ of .*install --client claude-code`/,
  );
  assert.match(advice['unused-server'], /jira was never called in 1 Claude Code conversation\./);
  assert.ok(advice['unused-server'].includes(config));

  assert.equal((await box.run(['install', '--client', 'claude-code'])).code, 0);
  assert.deepEqual(Object.keys(await adviceOf(box, text)), ['unused-server']);
});

test('large tool lists, instruction files and JSON keys get the setting or command for them', async (t) => {
  const box = sandbox(t);
  const rules = box.write('CLAUDE.md', SOURCE.join('\n').repeat(3));
  const conversation = claudeCode({ cwd: box.work, start: 30_000 });
  const tools = SOURCE.map((description, n) => ({ name: `mcp__shop__tool${n}`, description: description.repeat(3) }));
  conversation.rows.push({ type: 'api-request-shape', sessionId: 's', shape: { tools } });
  const noted = orderList(40, (n) => ({ city: `Town ${n}`, note: SOURCE.slice(n, n + 3).join(' ') }));
  const text = conversation.call('mcp__shop__list', {}, noted).done();
  const advice = await adviceOf(box, text);
  assert.ok(
    advice['heavy-instructions'].startsWith(
      `${rules} adds ${tokens(readFileSync(rules, 'utf8')).toLocaleString('en')} tokens`,
    ),
  );
  assert.match(advice['large-tool-list'], /shop adds [\d,]+ tokens .*`{"servers":{"shop":{"lazy":true}}}`/);
  assert.match(advice.keep, /under note\./);

  const { servers } = JSON.parse(advice.keep.split('`')[1]);
  box.configure({ servers: { shop: { ...servers.shop, lazy: true } } });
  assert.deepEqual(Object.keys(await adviceOf(box, text)).sort(), ['heavy-instructions', 'install']);
});

test('long conversations and cache misses are priced', async (t) => {
  const box = sandbox(t);
  const path = box.write('a.jsonl', claudeCode({ start: 250_000 }).call('Bash', {}, '').rest(20).done());
  const [misses, long] = (await auditOf(box, path)).advice;
  assert.match(
    misses.finding,
    /^1 request missed the cache after a break of over 5 minutes, and paid again for 250,000 tokens/,
  );
  near(misses.saves.dollars, 0.25 * (3.75 - 0.3));
  assert.match(long.finding, /^1 conversation grew past 200,000 tokens, the longest to 250,100/);
  near(long.saves.dollars, 100_100 * 0.3e-6);
});

test('a cache miss is blamed only on what the transcript shows', async (t) => {
  const box = sandbox(t);
  const conversation = claudeCode().call('Bash', {}, '').rest(0);
  assert.match((await adviceOf(box, conversation.done()))['cache-misses'], /in the midst of work/);
  conversation.rows.at(-1).message.model = 'claude-opus-4-5';
  assert.match((await adviceOf(box, jsonLines(conversation.rows)))['cache-misses'], /on a change of model/);
});

test('an unused server is named for the conversations that offered it, unless it costs next to nothing', async (t) => {
  const box = sandbox(t);
  const offering = (count) => {
    const addedLines = Array.from({ length: count }, (_, n) => `mcp__mail__search_${n}`);
    return claudeCode({ start: 50_000 }).attach({ type: 'deferred_tools_delta', addedLines }).done();
  };
  box.write('all/without.jsonl', claudeCode().done());
  box.write('all/with.jsonl', offering(50));
  const [{ finding }] = (await auditOf(box, 'all')).advice;
  assert.match(finding, /^The server mail was never called in 1 Claude Code conversation, and adds \d+ tokens/);
  assert.deepEqual(await adviceOf(box, offering(1)), {});
});

test('the library gives what the command does, and rejects bad options', async (t) => {
  const box = sandbox(t);
  const path = box.write('a.jsonl', testRun().done());
  const script = `const { audit } = require(${JSON.stringify(ROOT)});
    const bad = [{ since: 'soon' }, { paths: ['gone'] }, { path: 'a' }].map((options) => audit(options).catch((error) => error.code));
    Promise.all([audit({ paths: [process.argv[1]] }), ...bad]).then((all) => console.log(JSON.stringify(all)));`;
  const { stdout } = await box.run(['-e', script, path], { program: [process.execPath], env: { TZ: 'UTC0' } });
  const [audit, ...codes] = JSON.parse(stdout);
  assert.deepEqual({ ...audit, time: 0 }, { ...(await auditOf(box, path)), time: 0 });
  assert.deepEqual(codes, Array(3).fill('SHADOWSHIELD_INVALID_ARGUMENT'));
});
