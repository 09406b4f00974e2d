// `install --remote` on stdio, header, keyless, SSE and OAuth servers, in each client's format.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { homeFile, setup } from './support/clients.mjs';
import { KEY, mixOfServers, mixedConfigs } from './support/mix.mjs';
import { oauthServer, signIn } from './support/oauth.mjs';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';

const linux = { skip: process.platform !== 'linux' };

test('every server of every client is covered, and uninstall restores every byte', linux, async (t) => {
  const box = sandbox(t);
  const { install, uninstall, doctor } = setup(box);
  const servers = await mixOfServers(box);
  const files = Object.values(mixedConfigs(servers)).map((file) => homeFile(box, ...file));

  const first = await install('--remote');
  assert.match(first.stdout, /Coverage: 45 of 55 servers; 44 through a proxy, 1 through hooks/);
  const steps = first.stdout.match(/hosted in .*: shadowshield-mcp login hosted.*, then .* install --remote$/gm);
  assert.equal(steps.length, 10);

  assert.equal((await signIn(box, ['hosted'])).code, 0);
  const everything = /Coverage: 55 of 55 servers; 55 through a proxy, 0 through hooks\.\n$/;
  assert.match((await install('--remote')).stdout, everything);
  const { code, stdout } = await doctor();
  assert.equal(code, 0, stdout);
  assert.equal(stdout.match(/^ +ok +(local|keyed|open|old|hosted): answers/gm).length, 55);
  assert.match(stdout, everything);

  await uninstall();
  for (const file of files) assert.equal(file.text(), file.original);
  const backups = join(box.data, 'backups');
  const kept = readdirSync(backups).map((name) => readFileSync(join(backups, name), 'utf8'));
  for (const secret of [KEY, ...servers.hosted.state.issued]) assert.ok(!kept.join().includes(secret));
  await uninstall('--purge');
  assert.deepEqual(existsSync(box.data) ? readdirSync(box.data, { recursive: true }) : 'gone', 'gone');
});

test('in a terminal it offers one sign-in for all clients, and doctor notices its end', linux, async (t) => {
  const box = sandbox(t);
  const { doctor } = setup(box);
  const hosted = await oauthServer(box);
  const config = { mcpServers: { hosted: { url: hosted.url } } };
  for (const name of ['.cursor/mcp.json', '.gemini/settings.json']) homeFile(box, name, config);
  box.env.BROWSER = box.write('browser.js', `#!${process.execPath}\nfetch(process.argv[2]);`);
  chmodSync(box.env.BROWSER, 0o755);
  const inTerminal = async (input) => {
    const command = '"$PROGRAM" install --no-model --remote';
    const options = { program: ['script'], input, env: { PROGRAM: EXECUTABLE } };
    return (await box.run(['--quiet', '--command', command, '/dev/null'], options)).stdout;
  };

  const declined = await inTerminal('n\n');
  assert.equal(declined.match(/\[Y\/n\]/g).length, 1);
  assert.match(declined, /Coverage: 0 of 2/);
  assert.match(await inTerminal('\n'), /Coverage: 2 of 2/);

  hosted.revoke();
  assert.match((await doctor()).stdout, /PROBLEM +hosted: it needs a sign-in\n +Fix: shadowshield-mcp login hosted/);
});
