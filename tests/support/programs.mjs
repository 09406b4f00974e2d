// Programs that a fresh clone may lack. Their tests are skipped without them, except in CI.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './sandbox.mjs';

/** A test's options. */
export const needs = (program, name) => ({ skip: !program && !process.env.CI && `this needs ${name}` });

export const CHROMIUM =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find((path) => existsSync(path));

export const QUIET_BROWSER = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--no-first-run',
  '--disable-quic',
];

/** The real git server, installed once into the checkout's .cache/. */
export function gitServer() {
  const venv = join(ROOT, '.cache/venv');
  const server = join(venv, 'bin/mcp-server-git');
  if (!existsSync(server)) {
    spawnSync('python3', ['-m', 'venv', venv], { stdio: 'inherit' });
    spawnSync(join(venv, 'bin/pip'), ['install', '--quiet', 'mcp-server-git==2026.10.19'], { stdio: 'inherit' });
  }
  return existsSync(server) ? server : undefined;
}
