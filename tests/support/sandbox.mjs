// A scratch HOME and data folder for one test, and the product's commands run inside it.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildFolder, nativeNames } from '../../bin/platform.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const LAUNCHER = [process.execPath, join(ROOT, 'bin/shadowshield-mcp.js')];
export const EXECUTABLE = join(buildFolder, nativeNames(process.platform).executable);
/** Set by `npm run test:soak`, under which tests of load run at their full size. */
export const SOAK = Boolean(process.env.SHADOWSHIELD_TEST_SOAK);

// Only these are inherited, so that no test sees the machine's own config or credentials.
const SYSTEM = ['PATH', 'PATHEXT', 'SystemRoot', 'ComSpec', 'SHADOWSHIELD_BUILD_FOLDER'];
const INHERITED = [...SYSTEM, 'SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS'];

export function sandbox(t, settings) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'shadowshield-test-')));
  const [home, work] = ['home', 'work'].map((name) => join(root, name));
  const data = join(home, '.shadowshield');
  for (const folder of [home, work]) mkdirSync(folder);
  // Looked up by name, since Windows spells them in any case.
  const inherited = INHERITED.map((name) => [name, process.env[name]]).filter(([, value]) => value !== undefined);
  const env = { ...Object.fromEntries(inherited), HOME: home, USERPROFILE: home, SHADOWSHIELD_HOME: data };
  // A scratch HOME does not keep a test from the real keychain.
  env.SHADOWSHIELD_KEYCHAIN = 'off';

  const cleanups = [];
  t.after(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  });

  function save(path, content) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  const box = {
    root,
    home,
    work,
    data,
    env,
    /** Runs before the folders are removed. */
    defer: (cleanup) => cleanups.push(cleanup),
    /** Writes a file in the working folder and returns its path. */
    write: (name, content) => save(join(work, name), content),
    configure: (config) => save(join(data, 'config.json'), JSON.stringify(config)),
    /** The events in the ledger. Close the client first: they are written behind the answers. */
    events: () => readFileSync(join(data, 'savings-log.jsonl'), 'utf8').trim().split('\n').map(JSON.parse),
    /** Runs a command through the launcher. */
    run: (args, { input = '', env: extra, cwd = work, program = LAUNCHER } = {}) =>
      new Promise((resolve) => {
        const options = { env: { ...env, ...extra }, cwd, maxBuffer: 2 ** 28, timeout: 120_000 };
        const child = execFile(program[0], [...program.slice(1), ...args], options, (error, stdout, stderr) =>
          resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
        );
        child.stdin.on('error', () => {}).end(input);
      }),
  };
  if (settings) box.configure(settings);
  return box;
}
