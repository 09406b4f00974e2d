// The hooks, as `install` sets them up, in the real Copilot CLI and OpenCode.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { homeFile } from '../support/clients.mjs';
import { handleIn, tokens } from '../support/mcp.mjs';
import { testSuite } from '../support/samples.mjs';
import { copilotCli, openCode } from './support/clients.mjs';
import { converse, PROMPT } from './support/converse.mjs';
import { install, installed, plain } from './support/installed.mjs';
import { FAILURE, serviceLog, sourceFile } from './support/samples.mjs';

const bash = (command) => ({ name: 'bash', input: { command, description: 'Run it' } });
const SECRET = 'sample number 60';
const SOURCE = sourceFile(150);
const isWhole = (result) => SOURCE.split('\n').every((line) => result.includes(line));

const COPILOT = {
  client: copilotCli,
  read: (path) => ({ name: 'view', input: { path } }),
  edit: (path, old_str, new_str) => ({ name: 'edit', input: { path, old_str, new_str } }),
  task: (prompt) => ({
    name: 'task',
    input: { name: 'look', description: 'Look', prompt, agent_type: 'general-purpose', mode: 'sync' },
  }),
  write: (path, file_text) => ({ name: 'create', input: { path, file_text } }),
  addRedaction(box) {
    const script = `
      const { toolResult } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
      toolResult.textResultForLlm = toolResult.textResultForLlm.replaceAll('${SECRET}', 'REDACTED');
      console.log(JSON.stringify({ modifiedResult: toolResult }));`;
    const hook = { type: 'command', exec: process.execPath, args: [box.write('redact.js', script)] };
    homeFile(box, '.copilot/hooks/redact.json', { version: 1, hooks: { postToolUse: [hook] } });
  },
};

const OPENCODE = {
  client: openCode,
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  edit: (filePath, oldString, newString) => ({ name: 'edit', input: { filePath, oldString, newString } }),
  task: (prompt) => ({ name: 'task', input: { description: 'Look', prompt, subagent_type: 'general' } }),
  write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  addRedaction: (box, name = '.opencode/plugins/redact.js') =>
    box.write(
      name,
      `export const Redact = async () => ({
        'tool.execute.after': async (_, result) => void (result.output = result.output.replaceAll('${SECRET}', 'REDACTED')),
      });`,
    ),
};

for (const { client, read, edit, task, write, addRedaction } of [COPILOT, OPENCODE]) {
  test(`${client.title}: shell output is shortened, and the ledger is within 5%`, async (t) => {
    const box = plain(t, client);
    box.write('suite.js', testSuite(90, 'totals are off by a cent'));
    box.write('service.js', `process.stdout.write(${JSON.stringify(serviceLog(2500))})`);
    const commands = ['node --test suite.js', 'node service.js', 'cat suite.js'].map(bash);

    const without = await converse(client, box, commands);
    const { results } = await converse(client, await install(box, client), [
      ...commands,
      ({ results }) => write(join(box.work, 'copy.txt'), results[0]),
      ({ results }) => client.mcpCall('shadowshield', 'shadowshield_expand', { handle: handleIn(results[0]) }),
    ]);

    assert.match(results[0], /totals are off by a cent/);
    assert.ok(!results[0].includes(SECRET));
    if (client === copilotCli) assert.match(results[0], /completed with exit code 1>$/);
    assert.ok(results[1].includes(FAILURE), 'what the client would have cut is in view');
    assert.equal(results[2], without.results[2]);
    assert.ok(!existsSync(join(box.work, 'copy.txt')), 'a marker is kept out of files');
    assert.ok(results[4].includes(SECRET));

    const real = commands.reduce((sum, _, at) => sum + tokens(without.results[at]) - tokens(results[at]), 0);
    const shortened = box.events().filter(({ tool, mechanism }) => tool === 'bash' && mechanism !== 'retrieval');
    const booked = shortened.reduce((sum, { before, after }) => sum + before - after, 0);
    t.diagnostic(`ledger ${booked}, real ${real}`);
    assert.ok(Math.abs(booked - real) <= 0.05 * real);
  });

  test(`${client.title}: a second read costs under a quarter, and a subagent's first comes whole`, async (t) => {
    const box = await installed(t, client);
    const path = box.write('rates.js', SOURCE);
    box.write('suite.js', testSuite(90));
    const changed = SOURCE + "export const added = 'outside';\n";
    const { results, others } = await converse(
      client,
      box,
      [
        read(path),
        () => (box.write('rates.js', changed), read(path)),
        task('Look-at-rates'),
        edit(path, 'rate20 =', 'twentieth ='),
      ],
      { others: { 'Look-at-rates': [read(path), read(path), read(path), bash('node --test suite.js')] } },
    );

    const [first, second] = results.map(tokens);
    t.diagnostic(`the reads cost ${first} and ${second} tokens`);
    assert.ok(isWhole(results[0]) && second < first / 4);
    assert.match(results[1], /export const added = 'outside'/);
    assert.equal(readFileSync(path, 'utf8'), changed.replace('rate20 =', 'twentieth ='));
    const subagents = others['Look-at-rates'].at(-1).results;
    assert.deepEqual(subagents.slice(0, 3).map(isWhole), [true, false, true]);
    assert.match(subagents[3], /shadowshield-mcp expand ss:/);
  });

  test(`${client.title}: beside a hook that redacts, nothing is rewritten or stored`, async (t) => {
    const box = await installed(t, client);
    box.write('suite.js', testSuite(90));
    addRedaction(box);
    const { results } = await converse(client, box, [bash('node --test suite.js')]);
    assert.match(results[0], /REDACTED/);
    assert.equal(handleIn(results[0]), undefined);
  });
}

test('Copilot CLI: nothing points at what a compaction took, though that runs beside the next calls', async (t) => {
  const box = await installed(t, copilotCli);
  const [before, during] = [box.write('rates.js', SOURCE), box.write('fees.js', SOURCE.replaceAll('rate', 'fee'))];
  const [rates, fees] = [before, during].map(COPILOT.read);
  const turns = [
    rates,
    { calls: [bash('true')], inputTokens: 127_000 },
    fees,
    bash('sleep 2'),
    bash('true'),
    rates,
    fees,
  ];
  const { results } = await converse(copilotCli, box, turns, {
    others: { 'history is being compacted': [{ text: `<overview>${PROMPT}</overview>` }] },
  });
  assert.deepEqual(results.map(isWhole), [false, false, false, true, false]);
  assert.match(results[0], /fee150/);
  assert.match(results[4], /^\[shadowshield: unchanged/);
});

test('OpenCode: a later prompt is pointed at an earlier one until a compaction', async (t) => {
  const box = await installed(t, openCode);
  const read = OPENCODE.read(box.write('rates.js', SOURCE));
  await converse(openCode, box, [read]);
  box.write('rates.js', `// Rates\n${SOURCE}`);
  const [fills, resumes] = ['Fill-the-context', 'Continue if you have next steps'];
  const changedAgain = () => (box.write('rates.js', SOURCE), read);
  const { others } = await converse(openCode, box, [], {
    prompt: fills,
    args: ['--continue'],
    others: { [fills]: [read, { calls: [bash('true')], inputTokens: 127_000 }], [resumes]: [changedAgain] },
  });
  const [before, after] = [fills, resumes].map((prompt) => others[prompt].at(-1).results);
  assert.match(before[1], /^1: .. Rates\n[^]*lines 5-151 omitted, same as lines 4-150 of your last read/m);
  assert.ok(!after.slice(0, -1).some(isWhole), 'the first read is gone');
  assert.ok(isWhole(after.at(-1)), after.at(-1));
});

test('OpenCode: what an earlier plugin has redacted is shortened, and stays redacted', async (t) => {
  const box = plain(t, openCode);
  homeFile(box, '.config/opencode/opencode.json', { plugin: [pathToFileURL(OPENCODE.addRedaction(box, 'redact.js'))] });
  box.write('suite.js', testSuite(90));
  const { results } = await converse(openCode, await install(box, openCode), [bash('node --test suite.js')]);
  const { stdout } = await box.run(['expand', handleIn(results[0])]);
  assert.ok(stdout.includes('REDACTED') && !stdout.includes(SECRET));
});
