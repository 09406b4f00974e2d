'use strict';
// Packs the main package, and this machine's platform package from native/, into dist/ or `--out DIR`.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { nativeNames, platform } = require('../bin/platform.js');

const ROOT = join(__dirname, '..');

/** @param {string} folder */
const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

/**
 * Packs from a scratch folder, so that the checkout's manifest is never edited.
 * @param {object} manifest
 * @param {string[]} files paths in the checkout, which go at the top of the package
 * @param {string} out
 */
function pack(manifest, files, out) {
  const staged = fs.mkdtempSync(join(tmpdir(), 'shadowshield-pack-'));
  try {
    for (const path of files) {
      if (!fs.existsSync(join(ROOT, path))) throw new Error(`${path} is missing. Has "npm run build" been run?`);
      fs.cpSync(fs.realpathSync(join(ROOT, path)), join(staged, basename(path)), { recursive: true });
    }
    fs.writeFileSync(join(staged, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    const tarball = execSync('npm pack --loglevel=error', { cwd: staged, encoding: 'utf8' }).trim();
    fs.copyFileSync(join(staged, tarball), join(out, tarball));
    console.log(join(out, tarball));
  } finally {
    fs.rmSync(staged, { recursive: true });
  }
}

try {
  const { values } = parseArgs({ options: { out: { type: 'string' } } });
  const out = resolve(values.out ?? join(ROOT, 'dist'));
  const { scripts: _scripts, devDependencies: _devDependencies, files, ...main } = manifestIn('.');
  const { version, repository } = main;
  const crates = /^version = "(.*)"/m.exec(fs.readFileSync(join(ROOT, 'Cargo.toml'), 'utf8'))?.[1];
  if (crates !== version) throw new Error(`package.json has version ${version}, but Cargo.toml has ${crates}.`);
  const platforms = fs.readdirSync(join(ROOT, 'npm')).filter((it) => fs.statSync(join(ROOT, 'npm', it)).isDirectory());
  if (!platforms.includes(platform)) throw new Error(`npm/ has no package for ${platform}.`);
  fs.mkdirSync(out, { recursive: true });

  const { executable, addon, runtime, runtimeLicense } = nativeNames(process.platform);
  const native = [`native/${executable}`, `native/${addon}`, `native/${runtime}`, `npm/${runtimeLicense}`];
  pack({ ...manifestIn(`npm/${platform}`), version, repository }, [...native, 'LICENSE'], out);

  // Added only here: `npm ci` fails on optional dependencies that are not published yet.
  const optionalDependencies = Object.fromEntries(platforms.map((name) => [manifestIn(`npm/${name}`).name, version]));
  const portable = files.filter((/** @type {string} */ name) => name !== 'native');
  pack({ ...main, optionalDependencies }, [...portable, 'README.md', 'LICENSE'], out);
} catch (error) {
  console.error(`pack: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
