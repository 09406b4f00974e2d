'use strict';
// Runs the Rust tests, then the end-to-end tests, on one unoptimised build. Given files, it runs only those.
// `--soak` runs the tests of load at their full size, on the release build.
const { readdirSync } = require('node:fs');
const { availableParallelism } = require('node:os');
const { join } = require('node:path');
const { parseArgs } = require('node:util');
const { ROOT, installAndBuild, step } = require('./prepare-checkout.js');

const SOAKS = ['storage.test.mjs'];

const { values, positionals } = parseArgs({ options: { soak: { type: 'boolean' } }, allowPositionals: true });
if (values.soak) {
  process.env.SHADOWSHIELD_TEST_SOAK = '1';
  installAndBuild();
} else {
  process.env.SHADOWSHIELD_BUILD_FOLDER = join(ROOT, 'target', 'native');
  installAndBuild('--debug');
  if (positionals.length === 0) step('cargo', ['test', '--locked', '--workspace']);
}

const names = values.soak ? SOAKS : readdirSync(join(ROOT, 'tests')).filter((name) => name.endsWith('.test.mjs'));
const files = positionals.length > 0 ? positionals : names.map((name) => join('tests', name));
// Node would leave one core idle, though most of these tests wait for other processes.
step(process.execPath, ['--test', '--test-reporter=spec', `--test-concurrency=${availableParallelism()}`, ...files]);
