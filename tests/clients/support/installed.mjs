// A sandbox in which a client has been set up, with or without ShadowShield.
import assert from 'node:assert/strict';
import { sandbox } from '../../support/sandbox.mjs';

export function plain(t, client, servers = {}) {
  const box = sandbox(t);
  // As for a user, the data folder follows from HOME.
  delete box.env.SHADOWSHIELD_HOME;
  box.env.SHADOWSHIELD_SYSTEM_ROOT = box.root;
  client.configure(box, servers);
  return box;
}

export async function install(box, client) {
  const { code, stdout, stderr } = await box.run(['install', '--no-model', '--client', client.id]);
  assert.equal(code, 0, stdout + stderr);
  return box;
}

export const installed = (t, client, servers) => install(plain(t, client, servers), client);
