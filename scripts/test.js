'use strict';
// Runs the Rust tests, then the end-to-end tests on the release build.
const { readdirSync } = require('node:fs');
const { join } = require('node:path');
const { ROOT, installAndBuild, step } = require('./prepare-checkout.js');

installAndBuild();
step('cargo', ['test', '--locked', '--workspace']);
const files = readdirSync(join(ROOT, 'tests')).filter((name) => name.endsWith('.test.mjs'));
step(process.execPath, ['--test', '--test-reporter=spec', ...files.map((name) => join('tests', name))]);
