'use strict';
// Packs the main package, and this machine's platform package from native/, into dist/ or `--out DIR`.
const { execSync } = require('node:child_process');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { basename, join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { buildFolder, nativeNames, platform } = require('../bin/platform.js');

const ROOT = join(__dirname, '..');

/** @param {string} folder */
const manifestIn = (folder) => JSON.parse(fs.readFileSync(join(ROOT, folder, 'package.json'), 'utf8'));

/**
 * The `OWNER/NAME` on GitHub: from the manifest, or else of the workflow that runs this.
 * @param {string | { url: string } | undefined} repository
 * @returns {string | undefined}
 */
function gitHubName(repository) {
  const url = typeof repository === 'object' ? repository.url : repository;
  return url ? /([\w.-]+\/[\w.-]+?)(?:\.git)?$/.exec(url)?.[1] : process.env.GITHUB_REPOSITORY;
}

/**
 * Points the README's links and pictures at the release's tag, since npm shows the page without the files round it.
 * @param {string} readme
 * @param {string} name
 * @param {string} version
 */
function withAbsoluteLinks(readme, name, version) {
  return readme.replace(/(\]\(|\b(?:src|href)=")(?![a-z]+:|#)([^\s)"]+)/g, (_, before, path) => {
    const isPicture = /\.(png|svg|gif|jpe?g)$/.test(path);
    const base = isPicture ? `https://raw.githubusercontent.com/${name}` : `https://github.com/${name}/blob`;
    return `${before}${base}/v${version}/${path}`;
  });
}

/**
 * Packs from a scratch folder, so that the checkout's manifest is never edited.
 * @param {object} manifest
 * @param {string[]} files paths from the checkout, which go at the top of the package
 * @param {string} out
 * @param {string} [readme]
 */
function pack(manifest, files, out, readme) {
  const staged = fs.mkdtempSync(join(tmpdir(), 'shadowshield-pack-'));
  try {
    for (const path of files) {
      if (!fs.existsSync(resolve(ROOT, path))) throw new Error(`${path} is missing. Has "npm run build" been run?`);
      fs.cpSync(fs.realpathSync(resolve(ROOT, path)), join(staged, basename(path)), { recursive: true });
    }
    fs.writeFileSync(join(staged, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
    if (readme) fs.writeFileSync(join(staged, 'README.md'), readme);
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
  const { version } = main;
  const gitHub = gitHubName(main.repository);
  // Trusted publishing refuses a manifest that does not name the workflow's repository.
  const repository = gitHub && { type: 'git', url: `git+https://github.com/${gitHub}.git` };
  const crates = /^version = "(.*)"/m.exec(fs.readFileSync(join(ROOT, 'Cargo.toml'), 'utf8'))?.[1];
  if (crates !== version) throw new Error(`package.json has version ${version}, but Cargo.toml has ${crates}.`);
  const platforms = fs.readdirSync(join(ROOT, 'npm')).filter((it) => fs.statSync(join(ROOT, 'npm', it)).isDirectory());
  if (!platforms.includes(platform)) throw new Error(`npm/ has no package for ${platform}.`);
  fs.mkdirSync(out, { recursive: true });

  const { executable, addon, runtime, runtimeLicense } = nativeNames(process.platform);
  const native = [executable, addon, runtime, runtimeLicense].map((name) => join(buildFolder, name));
  pack({ ...manifestIn(`npm/${platform}`), version, repository }, [...native, 'LICENSE'], out);

  // Added only here: `npm ci` fails on optional dependencies that are not published yet.
  const optionalDependencies = Object.fromEntries(platforms.map((name) => [manifestIn(`npm/${name}`).name, version]));
  const portable = files.filter((/** @type {string} */ name) => name !== 'native');
  const manifest = { ...main, repository, optionalDependencies };
  if (gitHub) {
    const readme = withAbsoluteLinks(fs.readFileSync(join(ROOT, 'README.md'), 'utf8'), gitHub, version);
    pack(manifest, [...portable, 'LICENSE'], out, readme);
  } else {
    // With no repository to link to, the manual goes along.
    const pages = fs.readdirSync(ROOT).filter((name) => name.endsWith('.md'));
    pack(manifest, [...portable, 'LICENSE', 'docs', ...pages], out);
  }
} catch (error) {
  console.error(`pack: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
