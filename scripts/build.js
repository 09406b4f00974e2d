'use strict';
// Builds native/: the executable, the addon and the ONNX Runtime library. `--debug` uses Cargo's dev profile.
// Node built-ins only, because a global install from a git URL runs this without the devDependencies.
const { spawnSync } = require('node:child_process');
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const { basename, dirname, join } = require('node:path');
const { parseArgs } = require('node:util');
const { buildFolder, nativeNames } = require('../bin/platform.js');

const ROOT = join(__dirname, '..');
const CACHE = join(ROOT, '.cache');

// Later versions send telemetry and have no build for Intel Macs.
const RUNTIME_VERSION = '1.23.2';
const RUNTIME_SHA512 = 'OBTsG0W8ddBVOeVVVychpVBS87A9YV5sa2hJ6lc025T97Le+J4v++PwSC4XFs1C62SWyNdof0Mh4KvnZgtt4aw==';
/** @type {Record<string, string | undefined>} */
const RUNTIME_MEMBERS = {
  linux: 'libonnxruntime.so.1',
  darwin: `libonnxruntime.${RUNTIME_VERSION}.dylib`,
  win32: 'onnxruntime.dll',
};

/**
 * Runs a program with its stderr in view, and returns its stdout.
 * @param {string} program
 * @param {string[]} args
 * @param {string} cwd
 * @returns {string}
 */
function run(program, args, cwd) {
  const { error, status, stdout } = spawnSync(program, args, {
    cwd,
    encoding: 'utf8',
    maxBuffer: Infinity,
    stdio: ['ignore', 'pipe', 'inherit'],
    // npm is a batch file on Windows. Its arguments here never need quoting.
    shell: program === 'npm' && process.platform === 'win32',
  });
  const advice = program === 'cargo' ? ' Building from source needs Rust: https://rustup.rs' : '';
  if (error) throw new Error(`Cannot run ${program} (${error.message}).${advice}`);
  if (status !== 0) throw new Error(`"${program} ${args.join(' ')}" failed.`);
  return stdout;
}

/**
 * Cargo says where it put each file, so CARGO_TARGET_DIR and Cargo's own config are honoured.
 * @param {boolean} debug
 * @returns {{ executable: string, addon: string }}
 */
function compile(debug) {
  const args = ['build', ...(debug ? [] : ['--release']), '--locked', '--message-format=json-render-diagnostics'];
  /** @type {{ target?: { name: string }, executable?: string, filenames?: string[] }[]} */
  const messages = run('cargo', args, ROOT)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const artifact = (/** @type {string} */ name) => messages.find(({ target }) => target?.name === name);
  const executable = artifact('shadowshield-mcp')?.executable;
  const addon = artifact('shadowshield_node')?.filenames?.find((file) => /\.(so|dylib|dll)$/.test(file));
  if (!executable || !addon) throw new Error('Cargo did not build both the executable and the addon.');
  return { executable, addon };
}

/**
 * Takes this platform's library out of Microsoft's npm package, which is too large to depend on.
 * @returns {string}
 */
function fetchRuntime() {
  const { platform, arch } = process;
  const name = RUNTIME_MEMBERS[platform];
  if (!name) throw new Error(`ONNX Runtime has no build for ${platform}-${arch}.`);
  const library = join(CACHE, `onnxruntime-${RUNTIME_VERSION}-${platform}-${arch}`);
  if (fs.existsSync(library)) return library;

  fs.mkdirSync(CACHE, { recursive: true });
  const tarball = join(CACHE, `onnxruntime-node-${RUNTIME_VERSION}.tgz`);
  const intact = () =>
    fs.existsSync(tarball) && createHash('sha512').update(fs.readFileSync(tarball)).digest('base64') === RUNTIME_SHA512;
  if (!intact()) {
    // An outer `npm pack --dry-run` would otherwise pass its flag down through the environment.
    run(
      'npm',
      ['pack', `onnxruntime-node@${RUNTIME_VERSION}`, '--dry-run=false', '--pack-destination=.', '--loglevel=error'],
      CACHE,
    );
    if (!intact()) throw new Error(`${tarball} does not have the expected checksum.`);
  }
  const member = `package/bin/napi-v6/${platform}/${arch}/${name}`;
  const unpacked = fs.mkdtempSync(join(CACHE, 'unpack-'));
  try {
    // Relative, since GNU tar takes a drive letter for a host name.
    run('tar', ['-xzf', `../${basename(tarball)}`, member], unpacked);
    fs.renameSync(join(unpacked, member), library);
  } finally {
    fs.rmSync(unpacked, { recursive: true });
  }
  return library;
}

/**
 * Replaces by rename, so that a running copy is undisturbed and a symlink is not written through.
 * @param {string} source
 * @param {string} target
 */
function place(source, target) {
  fs.mkdirSync(dirname(target), { recursive: true });
  const [from, to] = [fs.statSync(source), fs.lstatSync(target, { throwIfNoEntry: false })];
  if (to?.isFile() && to.size === from.size && Math.abs(to.mtimeMs - from.mtimeMs) < 2) return;
  const temporary = `${target}.${process.pid}.tmp`;
  fs.copyFileSync(source, temporary);
  fs.utimesSync(temporary, from.atime, from.mtime);
  fs.renameSync(temporary, target);
}

try {
  const { values } = parseArgs({ options: { debug: { type: 'boolean' } } });
  const runtime = fetchRuntime();
  const { executable, addon } = compile(values.debug ?? false);
  const names = nativeNames(process.platform);
  place(executable, join(buildFolder, names.executable));
  place(addon, join(buildFolder, names.addon));
  place(join(ROOT, 'npm', names.runtimeLicense), join(buildFolder, names.runtimeLicense));
  // `cargo test` looks for the library in native/.
  for (const folder of [buildFolder, join(ROOT, 'native')]) place(runtime, join(folder, names.runtime));
} catch (error) {
  console.error(`build: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}
