'use strict';
// Lets `npm test` and `npm run demo` work alone in a fresh clone.
const { spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { join } = require('node:path');

const ROOT = join(__dirname, '..');

/**
 * Runs a program in the checkout, and ends this process if it fails.
 * @param {string} program
 * @param {string[]} args
 */
function step(program, args) {
  // npm is a batch file on Windows. Its arguments here never need quoting.
  const shell = program === 'npm' && process.platform === 'win32';
  const { error, status } = spawnSync(program, args, { cwd: ROOT, stdio: 'inherit', shell });
  if (error) console.error(`Cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

/** @param {string[]} flags for build.js */
function installAndBuild(...flags) {
  if (!existsSync(join(ROOT, 'node_modules/@modelcontextprotocol/sdk'))) {
    step('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']);
  }
  step(process.execPath, [join(__dirname, 'build.js'), ...flags]);
}

module.exports = { ROOT, installAndBuild, step };
