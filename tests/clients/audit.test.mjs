// The audit of the transcript that each real client writes, against what ShadowShield then really saves there.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tokens } from '../support/mcp.mjs';
import { testSuite } from '../support/samples.mjs';
import { auditOf } from '../support/transcripts.mjs';
import { claudeCode, codexWithoutScripts, copilotCli, geminiCli } from './support/clients.mjs';
import { converse } from './support/converse.mjs';
import { install, plain } from './support/installed.mjs';
import { SHOP, sourceFile } from './support/samples.mjs';

const CALLS = [
  ['shop', 'orders', { count: 2 }],
  ['shop', 'orders', { count: 90 }],
  ['shop', 'log', { count: 120 }],
];
const INPUT_TOKENS = 5000;

/** Calls of the client's own tools, where a hook reaches them. */
function ownCalls(client, box) {
  box.write('suite.js', testSuite(90));
  const input = { command: 'node --test --test-reporter=tap suite.js', description: 'Run the tests' };
  const read = { name: 'Read', input: { file_path: box.write('rates.js', sourceFile(150)) } };
  return { 'claude-code': [read, { name: 'Bash', input }, read], copilot: [{ name: 'bash', input }] }[client.id] ?? [];
}

const tokensOf = ({ results }) => results.reduce((sum, result) => sum + tokens(result), 0);

for (const client of [claudeCode, codexWithoutScripts, geminiCli, copilotCli]) {
  test(`${client.title}: the audit finds the transcript, and its forecast comes true`, async (t) => {
    const box = plain(t, client, { shop: SHOP });
    const calls = [...CALLS.map((call) => client.mcpCall(...call)), ...ownCalls(client, box)];
    const turns = calls.map((call) => ({ calls: [call], inputTokens: INPUT_TOKENS }));
    const without = tokensOf(await converse(client, box, turns));
    const audit = await auditOf(box);
    const saved = without - tokensOf(await converse(client, await install(box, client), turns));
    const { shielded, advice } = await auditOf(box);
    const booked = shielded.saved.resultTokens;
    t.diagnostic(
      `results ${audit.resultTokens} of ${without}; forecast ${audit.wouldSave}, booked ${booked}, real ${saved}`,
    );

    assert.deepEqual(audit.skipped, { tornLines: 0, unknownRecords: 0, files: 0 });
    assert.deepEqual([audit.byProject[0].name, audit.byServer.some(({ name }) => name === 'shop')], [box.work, true]);
    // The last request, which ends the script, reports one token.
    assert.equal(audit.usage.input, calls.length * INPUT_TOKENS + 1);
    assert.ok(Math.abs(audit.resultTokens - without) <= without / 50);
    assert.ok(saved > 1000 && Math.abs(audit.wouldSave - saved) <= saved / 10);
    assert.ok(!advice.some(({ kind }) => kind === 'install' || kind === 'uncovered-server'));
    const results = box.events().filter(({ reason }) => reason !== 'tool list');
    assert.equal(
      booked,
      results.reduce((sum, { before, after }) => sum + before - after, 0),
    );
  });
}
