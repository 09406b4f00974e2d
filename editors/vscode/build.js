'use strict';
// Packs the extension into dist/ or `--out DIR`. With `--bundle` it carries this platform's build from native/.
const { execFileSync, execSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { buildFolder, nativeNames } = require('../../bin/platform.js');

const ROOT = join(__dirname, '..', '..');
const INSTALL = 'npm ci --ignore-scripts --no-audit --no-fund --loglevel=error';

/** @param {string} folder */
const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(folder, 'package.json'), 'utf8'));

/**
 * Copies what goes into the package, so that the checkout's manifest is never edited.
 * @param {string} staged
 * @param {boolean} bundle
 * @returns {string} the version
 */
function stage(staged, bundle) {
  for (const name of ['src', 'README.md', 'package.json', 'package-lock.json']) {
    fs.cpSync(join(__dirname, name), join(staged, name), { recursive: true });
  }
  fs.copyFileSync(join(ROOT, 'LICENSE'), join(staged, 'LICENSE'));
  execSync(`${INSTALL} --omit=dev --prefer-offline`, { cwd: staged, stdio: ['ignore', 'ignore', 'inherit'] });
  const { version, repository } = manifestIn(ROOT);
  fs.writeFileSync(join(staged, 'package.json'), JSON.stringify({ ...manifestIn(__dirname), version, repository }));
  fs.writeFileSync(join(staged, '.vscodeignore'), '**/*.{ts,map}\n');
  // An editor shows only pictures from the web, and the repository has no fixed address.
  const readme = fs.readFileSync(join(staged, 'README.md'), 'utf8');
  fs.writeFileSync(join(staged, 'README.md'), readme.replace(/^!\[.*\n+/m, ''));
  if (bundle) {
    const { executable, runtime, runtimeLicense } = nativeNames(process.platform);
    for (const name of [executable, runtime, runtimeLicense]) {
      const path = join(buildFolder, name);
      if (!fs.existsSync(path)) throw new Error(`${path} is missing. Has "npm run build" been run?`);
      fs.cpSync(fs.realpathSync(path), join(staged, 'native', name));
    }
  }
  return version;
}

const staged = fs.mkdtempSync(join(tmpdir(), 'shadowshield-vsix-'));
try {
  const { values } = parseArgs({ options: { out: { type: 'string' }, bundle: { type: 'boolean' } } });
  const vsce = join(__dirname, 'node_modules', '@vscode', 'vsce', 'vsce');
  if (!fs.existsSync(vsce)) execSync(INSTALL, { cwd: __dirname, stdio: ['ignore', 'ignore', 'inherit'] });
  const version = stage(staged, values.bundle ?? false);
  const target = values.bundle ? [`${process.platform}-${process.arch}`] : [];
  const out = resolve(values.out ?? join(ROOT, 'dist'));
  const file = join(out, `${['shadowshield', version, ...target].join('-')}.vsix`);
  fs.mkdirSync(out, { recursive: true });
  const flags = ['--allow-missing-repository', '--out', file, ...target.flatMap((name) => ['--target', name])];
  execFileSync(process.execPath, [vsce, 'package', ...flags], { cwd: staged, stdio: 'pipe' });
  console.log(file);
} catch (error) {
  console.error(`vsix: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
} finally {
  fs.rmSync(staged, { recursive: true, force: true });
}
