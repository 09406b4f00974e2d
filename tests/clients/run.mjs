// Usage: npm run test:clients [-- FILE…]
// Installs the clients, and runs their tests in a network namespace that has only loopback. Needs Linux, `unshare` and `ip`.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/sandbox.mjs';
import { CLIENTS } from './support/clients.mjs';
import { CLIENTS_FOLDER } from './support/converse.mjs';

function step(program, args) {
  const { status, error } = spawnSync(program, args, { stdio: 'inherit' });
  if (error) console.error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function isInstalled(spec) {
  const [, name, version] = spec.match(/^(.+)@(.+)$/);
  const manifest = join(CLIENTS_FOLDER, 'node_modules', name, 'package.json');
  return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
}

const packages = CLIENTS.map((client) => client.package);
if (!packages.every(isInstalled)) {
  mkdirSync(CLIENTS_FOLDER, { recursive: true });
  step('npm', ['install', '--prefix', CLIENTS_FOLDER, '--save-exact', '--no-audit', '--no-fund', ...packages]);
}

const folder = join(ROOT, 'tests/clients');
const everyTest = readdirSync(folder).flatMap((name) => (name.endsWith('.test.mjs') ? join(folder, name) : []));
const files = process.argv.length > 2 ? process.argv.slice(2) : everyTest;
const namespace = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
const runner = [process.execPath, '--test', '--test-reporter=spec', '--test-concurrency=1', ...files];
step('unshare', [...namespace, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...runner]);
