// The hooks, as `install` sets them up, in the real Claude Code.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { homeFile } from '../support/clients.mjs';
import { handleIn, tokens } from '../support/mcp.mjs';
import { testSuite } from '../support/samples.mjs';
import { EXECUTABLE } from '../support/sandbox.mjs';
import { claudeCode } from './support/clients.mjs';
import { converse } from './support/converse.mjs';
import { installed } from './support/installed.mjs';
import { SHOP, sourceFile } from './support/samples.mjs';

const SOURCE = sourceFile(150);
const read = (file_path, range) => ({ name: 'Read', input: { file_path, ...range } });
const bash = (command) => ({ name: 'Bash', input: { command } });
// The client writes its transcript a moment late, and a real model is never as quick as a scripted one.
const turn =
  (call, inputTokens = 1) =>
  () =>
    setTimeout(500, { calls: [call], inputTokens });
const isWhole = (result) => SOURCE.split('\n').every((line) => result.includes(line));

async function withSource(t) {
  const box = await installed(t, claudeCode);
  return { box, path: box.write('rates.js', SOURCE) };
}

/** Leaves the transcript as the only sign that something was dropped, as it is after a rewind in the terminal. */
function removeSessionHooks(box) {
  const settings = JSON.parse(readFileSync(join(box.home, '.claude/settings.json'), 'utf8'));
  for (const event of ['SessionStart', 'PreCompact', 'PostCompact']) delete settings.hooks[event];
  homeFile(box, '.claude/settings.json', settings);
}

function transcriptOf(box) {
  const projects = join(box.home, '.claude/projects');
  const folder = join(projects, readdirSync(projects)[0]);
  const name = readdirSync(folder).find((name) => name.endsWith('.jsonl'));
  const lines = readFileSync(join(folder, name), 'utf8').trim().split('\n').map(JSON.parse);
  return { resume: ['--resume', name.replace('.jsonl', '')], lines };
}

test('a read, an outside change, a second read and an edit', async (t) => {
  const { box, path } = await withSource(t);
  const changed = SOURCE.replace("'tier 74'", "'changed outside'");
  const { results } = await converse(claudeCode, box, [
    read(path),
    () => (box.write('rates.js', changed), read(path)),
    { name: 'Edit', input: { file_path: path, old_string: 'rate20 =', new_string: 'twentieth =' } },
  ]);

  const [first, second] = results.map(tokens);
  t.diagnostic(`the reads cost ${first} and ${second} tokens`);
  assert.ok(isWhole(results[0]));
  assert.ok(second < first / 4);
  assert.match(results[1], /^75\texport const rate75 = .*'changed outside'/m);
  assert.equal(readFileSync(path, 'utf8'), changed.replace('rate20 =', 'twentieth ='));
});

test('a ranged read comes whole, and so does asking again', async (t) => {
  const { box, path } = await withSource(t);
  const turns = [read(path), read(path, { offset: 1, limit: 150 }), read(path), read(path)];
  const { results } = await converse(claudeCode, box, turns);
  assert.deepEqual(results.map(isWhole), [true, true, false, true]);
});

test('the results of parallel calls are pointed at', async (t) => {
  const { box, path } = await withSource(t);
  const other = box.write('fees.js', SOURCE.replaceAll('rate', 'fee'));
  const { results } = await converse(claudeCode, box, [
    [read(path), read(other)],
    bash('true'),
    [read(path), read(other)],
  ]);
  for (const again of results.slice(3)) assert.ok(tokens(again) < tokens(results[0]) / 4, again);
});

test('a subagent is pointed only at what it saw itself', async (t) => {
  const { box, path } = await withSource(t);
  const input = {
    description: 'Look',
    prompt: 'Look-at-rates',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  const { others } = await converse(claudeCode, box, [read(path), { name: 'Agent', input }], {
    others: { [input.prompt]: [read(path), bash('true'), read(path)] },
  });
  const [first, , second] = others[input.prompt].at(-1).results;
  assert.deepEqual([first, second].map(isWhole), [true, false]);
});

test('nothing points across an automatic compaction', async (t) => {
  const { box, path } = await withSource(t);
  const { results } = await converse(claudeCode, box, [
    read(path),
    { calls: [bash('true')], inputTokens: 990_000 },
    { text: '<summary>Follow-the-script</summary>' },
    read(path),
  ]);
  assert.ok(transcriptOf(box).lines.some((line) => line.subtype === 'compact_boundary'));
  assert.deepEqual(results.filter((result) => result.includes('rate')).map(isWhole), [true]);
});

test('nothing points at a result once the context has shrunk, as it does when results are cleared', async (t) => {
  for (const later of [33_000, 20_000]) {
    const { box, path } = await withSource(t);
    const turns = [turn(read(path), 30_000), turn(bash('true'), later), turn(read(path), later + 100)];
    assert.equal(isWhole((await converse(claudeCode, box, turns)).results[2]), later < 30_000);
  }
});

test('a later prompt is pointed at an earlier one until /compact', async (t) => {
  const { box, path } = await withSource(t);
  removeSessionHooks(box);
  await converse(claudeCode, box, [read(path)]);
  const args = transcriptOf(box).resume;
  const readAgain = async (prompt) => (await converse(claudeCode, box, [turn(read(path))], { prompt, args })).results;

  assert.deepEqual((await readAgain('Before-compaction')).map(isWhole), [true, false]);
  await converse(claudeCode, box, [], { prompt: '/compact', args });
  assert.deepEqual((await readAgain('After-compaction')).map(isWhole), [true]);
});

test('nothing points at what a rewind took away', async (t) => {
  const { box, path } = await withSource(t);
  removeSessionHooks(box);
  await converse(claudeCode, box, [bash('echo start'), read(path)]);
  const { resume, lines } = transcriptOf(box);
  const args = [...resume, '--resume-session-at', lines.find((line) => line.toolUseResult).uuid];
  const { results } = await converse(claudeCode, box, [turn(read(path))], { prompt: 'After-rewind', args });
  assert.deepEqual(results.map(isWhole), [false, true]);
});

test('shell output is shortened, comes back whole, and its marks are kept out of files', async (t) => {
  const box = await installed(t, claudeCode, { shop: SHOP });
  box.write('suite.js', testSuite(120));
  const { results, requests } = await converse(claudeCode, box, [
    bash('node --test suite.js'),
    ({ results }) => claudeCode.mcpCall('shadowshield', 'shadowshield_expand', { handle: handleIn(results[0]) }),
    ({ results }) => ({ name: 'Write', input: { file_path: join(box.work, 'copy.txt'), content: results[0] } }),
  ]);
  assert.doesNotMatch(results[0], /sample number 60/);
  assert.match(results[1], /sample number 60/);
  assert.deepEqual(readdirSync(box.work), ['suite.js']);
  const loaded = requests[0].tools.filter(({ name, defer_loading }) => name.startsWith('mcp__') && !defer_loading);
  assert.deepEqual(
    loaded.map(({ name }) => name),
    ['mcp__shadowshield__shadowshield_expand'],
  );
});

test('`run` shortens a failing command, and gives a redirection the full output', async (t) => {
  const box = await installed(t, claudeCode);
  box.write('suite.js', testSuite(120, 'totals are off by a cent'));
  const command = `${EXECUTABLE} run -- node --test suite.js`;
  const { results } = await converse(claudeCode, box, [bash(command), bash(`${command} > full.txt`)]);
  assert.match(results[0], /^Exit code 1\n[^]*totals are off by a cent/);
  assert.doesNotMatch(results[0], /sample number 60/);
  assert.match(readFileSync(join(box.work, 'full.txt'), 'utf8'), /sample number 60/);
});
