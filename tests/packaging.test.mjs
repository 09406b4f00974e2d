// The packed tarballs, installed outside the checkout. SHADOWSHIELD_TEST_TARBALLS names a folder of ready ones.
import assert from 'node:assert/strict';
import { execFileSync, execSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { nativeNames, platform } from '../bin/platform.js';
import { entry, homeFile, setup } from './support/clients.mjs';
import { connect, handleIn, realServer, textOf } from './support/mcp.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';

const read = (...path) => readFileSync(join(...path), 'utf8');

function tarballs(box) {
  const ready = process.env.SHADOWSHIELD_TEST_TARBALLS;
  const folder = resolve(ready ?? join(box.root, 'dist'));
  if (!ready) execFileSync(process.execPath, [join(ROOT, 'scripts/pack.js'), '--out', folder], { env: box.env });
  return readdirSync(folder).map((name) => `"${join(folder, name)}"`);
}

test('the tarballs lead to a wrapped server, with no Rust and after the npm install is gone', async (t) => {
  const box = sandbox(t);
  box.env.npm_config_update_notifier = 'false';
  const hasRust = (folder) => ['cargo', 'cargo.exe'].some((name) => existsSync(join(folder, name)));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !hasRust(folder));
  box.env.PATH = [dirname(process.execPath), ...folders].join(delimiter);
  const app = dirname(box.write('app/package.json', '{}'));
  const shell = (command) => execSync(command, { cwd: app, env: box.env, encoding: 'utf8' });
  shell(`npm install --offline --no-audit --no-fund ${tarballs(box).join(' ')}`);

  const main = join(app, 'node_modules/shadowshield-mcp');
  const shipped =
    'LICENSE README.md bin config.schema.json dashboard.html downstream.example.json index.d.ts package.json';
  assert.deepEqual(readdirSync(main).sort(), shipped.split(' '));
  const { scripts, optionalDependencies, version } = JSON.parse(read(main, 'package.json'));
  assert.equal(scripts, undefined);
  assert.deepEqual(Object.values(optionalDependencies), Array(5).fill(version));
  assert.equal(shell('npx --offline shadowshield-mcp --version').trim(), `shadowshield-mcp ${version}`);
  assert.equal(shell(`node -p "require('shadowshield-mcp').countTokens('one two')"`).trim(), '2');

  const cursor = homeFile(box, '.cursor/mcp.json', { mcpServers: { memory: entry(realServer('memory')) } });
  const { code, stderr } = await setup(box, {
    program: [process.execPath, join(main, 'bin/shadowshield-mcp.js')],
  }).install();
  assert.equal(code, 0, stderr);
  rmSync(app, { recursive: true });
  assert.ok(existsSync(join(box.data, 'bin', nativeNames(process.platform).runtime)));

  const client = await connect(box, cursor.commandOf('memory'), {
    env: { MEMORY_FILE_PATH: join(box.work, 'memory.jsonl') },
  });
  const entities = Array.from({ length: 40 }, (_, index) => ({
    name: `part ${index}`,
    entityType: 'part',
    observations: [],
  }));
  const handle = handleIn(textOf(await client.call('create_entities', { entities })));
  assert.deepEqual(JSON.parse(textOf(await client.call('shadowshield_expand', { handle }))), entities);
  await client.close();

  await setup(box, { program: cursor.commandOf('memory').slice(0, 1) }).uninstall();
  assert.equal(cursor.text(), cursor.original);
});

test('a missing platform package gives the platform, what was tried and the fix', async (t) => {
  const box = sandbox(t);
  cpSync(join(ROOT, 'bin'), join(box.work, 'bin'), { recursive: true });
  const { code, stderr } = await box.run(['--version'], { program: [process.execPath, 'bin/shadowshield-mcp.js'] });
  assert.equal(code, 1);
  assert.match(
    stderr,
    new RegExp(`for ${platform}\\. Tried .* the package shadowshield-mcp-${platform}\\.\nReinstall`),
  );
});

test('the release workflow builds every platform in npm/', () => {
  const built = [...read(ROOT, '.github/workflows/release.yml').matchAll(/\{ platform: ([\w-]+)/g)].map(
    (match) => match[1],
  );
  const packaged = readdirSync(join(ROOT, 'npm')).filter((name) => existsSync(join(ROOT, 'npm', name, 'package.json')));
  assert.deepEqual(built.sort(), packaged.sort());
  for (const name of packaged)
    assert.equal(JSON.parse(read(ROOT, 'npm', name, 'package.json')).name, `shadowshield-mcp-${name}`);
});
