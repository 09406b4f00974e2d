// The hooks, as `install` sets them up, in the real Copilot CLI and OpenCode.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { homeFile } from '../support/clients.mjs';
import { handleIn, tokens } from '../support/mcp.mjs';
import { testSuite } from '../support/samples.mjs';
import { copilotCli, openCode } from './support/clients.mjs';
import { converse } from './support/converse.mjs';
import { install, installed, plain } from './support/installed.mjs';
import { FAILURE, serviceLog } from './support/samples.mjs';

const bash = (command) => ({ name: 'bash', input: { command, description: 'Run it' } });
const SECRET = 'sample number 60';

const COPILOT = {
  client: copilotCli,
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
  write: (filePath, content) => ({ name: 'write', input: { filePath, content } }),
  addRedaction: (box) =>
    box.write(
      '.opencode/plugins/redact.js',
      `export const Redact = async () => ({
        'tool.execute.after': async (_, result) => void (result.output = result.output.replaceAll('${SECRET}', 'REDACTED')),
      });`,
    ),
};

for (const { client, write, addRedaction } of [COPILOT, OPENCODE]) {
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

  test(`${client.title}: beside a hook that redacts, nothing is rewritten or stored`, async (t) => {
    const box = await installed(t, client);
    box.write('suite.js', testSuite(90));
    addRedaction(box);
    const { results } = await converse(client, box, [bash('node --test suite.js')]);
    assert.match(results[0], /REDACTED/);
    assert.equal(handleIn(results[0]), undefined);
  });
}
