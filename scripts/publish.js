'use strict';
// `publish.js TAG FOLDER` publishes the tarballs that npm lacks, so a release that stopped halfway can be run again.
const { spawnSync } = require('node:child_process');
const { existsSync, readdirSync } = require('node:fs');
const { join, resolve } = require('node:path');
const { name: main, version } = require('../package.json');

/** @param {string} name */
function isPublished(name) {
  const { status, stdout, stderr } = spawnSync('npm', ['view', `${name}@${version}`, 'version'], { encoding: 'utf8' });
  if (status !== 0 && !stderr?.includes('E404')) throw new Error(`Cannot look up ${name}: ${stderr}`);
  return stdout.trim() === version;
}

try {
  const [tag, folder = 'dist'] = process.argv.slice(2);
  if (tag !== `v${version}`) throw new Error(`The tag ${tag} is not v${version}, the version in package.json.`);
  const platforms = readdirSync(join(__dirname, '../npm'), { withFileTypes: true }).filter((it) => it.isDirectory());
  // The main package goes last: it must never be installable without its platform's.
  const names = [...platforms.map(({ name }) => `${main}-${name}`), main];
  const tarball = (/** @type {string} */ name) => resolve(folder, `${name}-${version}.tgz`);
  const missing = names.map(tarball).filter((path) => !existsSync(path));
  if (missing.length > 0) throw new Error(`Nothing was published, since these are missing: ${missing.join(', ')}`);

  for (const name of names) {
    if (isPublished(name)) {
      console.log(`${name}@${version} is published already.`);
      continue;
    }
    const flags = ['--access', 'public', '--tag', version.includes('-') ? 'next' : 'latest'];
    const { status } = spawnSync('npm', ['publish', tarball(name), ...flags], { stdio: 'inherit' });
    if (status !== 0) throw new Error(`${name} was not published. Run this again once the cause is gone.`);
  }
} catch (error) {
  console.error(`publish: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
