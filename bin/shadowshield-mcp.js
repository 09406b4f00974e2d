#!/usr/bin/env node
'use strict';
// Never touch process.stdin or process.stdout here: Node would make the inherited pipes non-blocking.
const { spawn } = require('node:child_process');
const { constants } = require('node:os');
const { nativeFile, nativeNames } = require('./platform.js');

/** @param {unknown} error */
function fail(error) {
  console.error(`shadowshield: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

try {
  const executable = nativeFile(nativeNames(process.platform).executable);
  const child = spawn(executable, process.argv.slice(2), { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('error', fail);
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1)));
} catch (error) {
  fail(error);
}
