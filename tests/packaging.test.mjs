// The packed tarballs, installed outside the checkout. SHADOWSHIELD_TEST_TARBALLS names a folder of ready ones.
import assert from 'node:assert/strict';
import { execFileSync, execSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { nativeNames, platform } from '../bin/platform.js';
import { afterTestRun, entry, homeFile, setup } from './support/clients.mjs';
import { connect, handleIn, realServer, textOf } from './support/mcp.mjs';
import { modelFolder } from './support/model.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';

const read = (...path) => readFileSync(join(...path), 'utf8');
const PLATFORMS = readdirSync(join(ROOT, 'npm')).filter((name) => existsSync(join(ROOT, 'npm', name, 'package.json')));

function tarballs(box) {
  const ready = process.env.SHADOWSHIELD_TEST_TARBALLS;
  const folder = resolve(ready ?? join(box.root, 'dist'));
  const env = { ...box.env, GITHUB_REPOSITORY: 'owner/name' };
  if (!ready) execFileSync(process.execPath, [join(ROOT, 'scripts/pack.js'), '--out', folder], { env });
  return readdirSync(folder).flatMap((name) => (name.endsWith('.tgz') ? `"${join(folder, name)}"` : []));
}

test('the tarballs lead to a proxy, a hook and the optimiser, with no Rust and after the npm install is gone', async (t) => {
  const box = sandbox(t);
  box.env.npm_config_update_notifier = 'false';
  const hasRust = (folder) => ['cargo', 'cargo.exe'].some((name) => existsSync(join(folder, name)));
  const folders = process.env.PATH.split(delimiter).filter((folder) => !hasRust(folder));
  box.env.PATH = [dirname(process.execPath), ...folders].join(delimiter);
  const app = dirname(box.write('app/package.json', '{}'));
  const shell = (command) => execSync(command, { cwd: app, env: box.env, encoding: 'utf8' });
  shell(`npm install --offline --no-audit --no-fund ${tarballs(box).join(' ')}`);
  delete box.env.SHADOWSHIELD_BUILD_FOLDER;

  const main = join(app, 'node_modules/shadowshield-mcp');
  const shipped =
    'LICENSE README.md bin config.schema.json dashboard.html downstream.example.json index.d.ts package.json';
  const { scripts, optionalDependencies, repository, version } = JSON.parse(read(main, 'package.json'));
  const links = [...read(main, 'README.md').matchAll(/(?:\]\(|src=")([^#)"]+)/g)].map((match) => match[1]);
  assert.ok(links.some((link) => link.endsWith('.png')));
  if (repository) {
    assert.deepEqual(readdirSync(main).sort(), shipped.split(' '));
    for (const link of links) assert.match(link, /^https:/);
    for (const [, path] of links.map((link) => link.split(`/v${version}/`)))
      assert.ok(existsSync(join(ROOT, path ?? '')), path);
  } else {
    for (const link of links) assert.ok(link.startsWith('https:') || existsSync(join(main, link)), link);
  }
  assert.equal(scripts, undefined);
  assert.deepEqual(Object.values(optionalDependencies), Array(5).fill(version));
  assert.equal(shell('npx --offline shadowshield-mcp --version').trim(), `shadowshield-mcp ${version}`);
  assert.equal(shell(`node -p "require('shadowshield-mcp').countTokens('one two')"`).trim(), '2');

  const cursor = homeFile(box, '.cursor/mcp.json', { mcpServers: { memory: entry(realServer('memory')) } });
  const settings = homeFile(box, '.claude/settings.json', {});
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

  const { command, args } = settings.json().hooks.PostToolUse[0].hooks[0];
  const program = [command];
  const { input, stdout } = afterTestRun(box);
  const { updatedToolOutput } = JSON.parse((await box.run(args, { program, input })).stdout).hookSpecificOutput;
  assert.equal((await box.run(['expand', handleIn(updatedToolOutput.stdout)], { program })).stdout, stdout);

  box.configure({ optimize: { modelFolder: modelFolder() } });
  const wordy = '# Rules\n\nPlease make sure to run the tests prior to a release.\n\nDo not push to the main branch.\n';
  const optimized = await box.run(['optimize', '-'], { program, input: wordy });
  assert.match(optimized.stdout, /^Run the tests before a release\.$/m, optimized.stderr);

  await setup(box, { program }).uninstall();
  assert.equal(cursor.text(), cursor.original);
});

test('a missing platform package gives the platform, what was tried and the fix', async (t) => {
  const box = sandbox(t);
  delete box.env.SHADOWSHIELD_BUILD_FOLDER;
  cpSync(join(ROOT, 'bin'), join(box.work, 'bin'), { recursive: true });
  const { code, stderr } = await box.run(['--version'], { program: [process.execPath, 'bin/shadowshield-mcp.js'] });
  assert.equal(code, 1);
  assert.match(
    stderr,
    new RegExp(`for ${platform}\\. Tried .* the package shadowshield-mcp-${platform}\\.\nReinstall`),
  );
});

test(
  'a release that stopped halfway publishes the rest when run again',
  { skip: process.platform === 'win32' },
  (t) => {
    const box = sandbox(t);
    // An npm whose registry is a file, and whose fourth upload fails once.
    const npm = `#!/bin/sh
    case $1 in
      view) grep -qx "$(echo "$2" | tr @ -).tgz" published && echo "\${2#*@}" || { echo E404 >&2; exit 1; } ;;
      publish) [ "$(wc -l < published)" -eq 3 ] && mkdir failed 2>/dev/null && exit 1; basename "$2" >> published ;;
    esac`;
    chmodSync(box.write('bin/npm', npm), 0o755);
    const published = box.write('published', '');
    const { version } = JSON.parse(read(ROOT, 'package.json'));
    const env = { PATH: `${join(box.work, 'bin')}:${box.env.PATH}` };
    const publish = (tag) =>
      spawnSync(process.execPath, [join(ROOT, 'scripts/publish.js'), tag], { cwd: box.work, env });
    assert.match(String(publish('v9.9.9').stderr), /not v\d/);
    assert.match(String(publish(`v${version}`).stderr), /Nothing was published/);

    const names = [...PLATFORMS.map((name) => `-${name}`), ''].map(
      (suffix) => `shadowshield-mcp${suffix}-${version}.tgz`,
    );
    for (const name of names) box.write(`dist/${name}`, '');
    assert.deepEqual(
      [1, 2, 3].map(() => publish(`v${version}`).status),
      [1, 0, 0],
    );
    assert.deepEqual(read(published).trim().split('\n'), names);
  },
);

test('the release workflow builds every platform in npm/', () => {
  const built = [...read(ROOT, '.github/workflows/release.yml').matchAll(/\{ platform: ([\w-]+)/g)].map(
    (match) => match[1],
  );
  assert.deepEqual(built.sort(), PLATFORMS);
  for (const name of PLATFORMS)
    assert.equal(JSON.parse(read(ROOT, 'npm', name, 'package.json')).name, `shadowshield-mcp-${name}`);
});
