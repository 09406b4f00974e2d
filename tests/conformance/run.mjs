// The official MCP conformance suite, which this installs into .cache/. It needs Node 22 and a build in native/.
import assert from 'node:assert/strict';
import { execFile, execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { EXECUTABLE, ROOT, sandbox } from '../support/sandbox.mjs';
import { overHttp, scenarioServer } from './server.mjs';

const VERSION = '0.1.16';
const FOLDER = join(ROOT, '.cache', `conformance-${VERSION}`);
const SUITE = join(FOLDER, 'node_modules/@modelcontextprotocol/conformance/dist/index.js');
/** Extensions for programs that act without a user, or through a company's identity provider. */
const NOT_SUPPORTED = [
  'auth/client-credentials-jwt',
  'auth/client-credentials-basic',
  'auth/cross-app-access-complete-flow',
];

before(() => {
  assert.ok(parseInt(process.versions.node) >= 22, 'The conformance suite needs Node 22 or later');
  if (existsSync(SUITE)) return;
  mkdirSync(FOLDER, { recursive: true });
  execSync(`npm install --prefix . --ignore-scripts @modelcontextprotocol/conformance@${VERSION}`, { cwd: FOLDER });
});

const suite = (box, args) =>
  new Promise((resolve) => {
    execFile(process.execPath, [SUITE, ...args], { cwd: box.work, env: box.env }, (error, stdout, stderr) =>
      resolve({ passed: !error, output: stdout + stderr }),
    );
  });

/** Each check of the server scenarios against `url`, with its status. */
async function serverChecks(box, name, url) {
  const folder = join(box.work, name);
  await suite(box, ['server', '--url', url, '--suite', 'all', '--output-dir', folder]);
  const checks = readdirSync(folder).flatMap((run) =>
    JSON.parse(readFileSync(join(folder, run, 'checks.json'), 'utf8')),
  );
  return checks
    .filter(({ status }) => status !== 'INFO')
    .map(({ id, status }) => `${id}: ${status}`)
    .sort();
}

/** The suite speaks only HTTP, so each of its sessions gets a process of ShadowShield behind the same front. */
const bridged = (box, args) =>
  overHttp(box, async (front) => {
    const child = new StdioClientTransport({ command: EXECUTABLE, args, env: box.env });
    let latestRequest;
    front.onmessage = (message, extra) => {
      if (message.method && 'id' in message) latestRequest = message.id;
      // That scenario is about the suite's own connection, which ends here.
      if (message.params?.name === 'test_reconnection') extra.closeSSEStream?.();
      return child.send(message);
    };
    child.onmessage = (message) => front.send(message, { relatedRequestId: latestRequest }).catch(() => {});
    front.onclose = () => child.close();
    // It writes the ledger as it ends, which must be before the sandbox is removed.
    const ended = new Promise((resolve) => (child.onclose = resolve));
    box.defer(() => Promise.all([child.close(), ended]));
    await child.start();
  });

test('a server scores the same through the proxy and the gateway as directly', async (t) => {
  const box = sandbox(t);
  const url = await overHttp(box, (transport) => scenarioServer().connect(transport));
  const direct = await serverChecks(box, 'direct', url);
  const count = (checks, status) => checks.filter((check) => check.endsWith(status)).length;
  const score = (checks) => `${count(checks, 'SUCCESS')} passed, ${count(checks, 'FAILURE')} failed`;
  t.diagnostic(`direct: ${score(direct)}`);
  assert.ok(count(direct, 'SUCCESS') > 0 && count(direct, 'FAILURE') === 0, direct.join('\n'));

  const list = box.write('downstream.json', JSON.stringify({ mcpServers: { scenarios: { url } } }));
  const ways = { proxy: ['proxy', '--url', url], gateway: ['serve', '--downstream', list] };
  for (const [name, args] of Object.entries(ways)) {
    const checks = await serverChecks(box, name, await bridged(box, args));
    t.diagnostic(`${name}: ${score(checks)}`);
    assert.deepEqual(checks, direct);
  }
});

test('the client scenarios pass through the proxy', async (t) => {
  const box = sandbox(t);
  const { output } = await suite(box, ['list', '--client']);
  const scenarios = [...output.matchAll(/^ +- (\S+)/gm)].map((match) => match[1]);
  assert.ok(scenarios.includes('auth/metadata-default'), output);
  const command = `"${process.execPath}" "${join(ROOT, 'tests/conformance/client.mjs')}"`;
  for (const scenario of scenarios) {
    await t.test(scenario, { skip: NOT_SUPPORTED.includes(scenario) }, async () => {
      const { passed, output } = await suite(box, ['client', '--command', command, '--scenario', scenario]);
      assert.ok(passed, output);
    });
  }
});
