// Against GNOME Keyring on a bus of the test's own, so that the machine's keychain is never touched.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect } from './support/mcp.mjs';
import { oauthServer, signIn } from './support/oauth.mjs';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';
import { until } from './support/stateless.mjs';

const PROGRAMS = ['dbus-daemon', 'dbus-send', 'gnome-keyring-daemon'];
const isMissing = (program) => spawnSync(program, ['--version']).error;
const skip = (process.platform !== 'linux' || PROGRAMS.some(isMissing)) && `needs ${PROGRAMS.join(', ')}`;

async function privateKeyring(box) {
  const address = `unix:path=${join(box.root, 'bus')}`;
  Object.assign(box.env, { DBUS_SESSION_BUS_ADDRESS: address, XDG_RUNTIME_DIR: box.root, SHADOWSHIELD_KEYCHAIN: '' });
  const run = (program, ...args) => {
    const child = spawn(program, args, { env: box.env, stdio: ['pipe', 'pipe', 'ignore'] });
    box.defer(() => child.kill('SIGKILL'));
    return child;
  };
  const policy =
    '<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>';
  const config = box.write('bus.conf', `<busconfig><listen>${address}</listen>${policy}</busconfig>`);
  await once(run('dbus-daemon', '--config-file', config, '--print-address').stdout, 'data');
  const keyring = run('gnome-keyring-daemon', '--foreground', '--unlock', '--components=secrets');
  keyring.stdin.end('password');
  const property = ['org.freedesktop.DBus.Properties.Get', 'string:org.freedesktop.Secret.Collection', 'string:Items'];
  const ask = [
    '--print-reply',
    '--dest=org.freedesktop.secrets',
    '/org/freedesktop/secrets/collection/login',
    ...property,
  ];
  const list = () => spawnSync('dbus-send', ask, { env: box.env, encoding: 'utf8' });
  await until(() => list().status === 0);
  return {
    items: () => list().stdout.split('object path').length - 1,
    stop: () => keyring.kill('SIGKILL') && once(keyring, 'exit'),
  };
}

function files(box) {
  const folder = join(box.data, 'sign-ins');
  return readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join();
}

test('tokens live in the keychain, through refreshes, until logout or a purge', { skip }, async (t) => {
  const box = sandbox(t);
  const [keyring, server] = [await privateKeyring(box), await oauthServer(box)];
  assert.match((await signIn(box, ['--url', server.url])).output, /in the system's keychain/);
  const clients = await Promise.all([1, 2].map(() => connect(box, [EXECUTABLE, 'proxy', '--url', server.url])));
  server.state.access.clear();
  await Promise.all(clients.map((client) => client.call('a')));
  assert.deepEqual([server.state.refreshes, keyring.items()], [1, 1]);
  assert.ok(server.state.issued.every((token) => !files(box).includes(token)));
  await Promise.all(clients.map((client) => client.close()));

  await box.run(['logout', '--url', server.url]);
  assert.equal(keyring.items(), 0);
  await signIn(box, ['--url', server.url]);
  assert.equal(keyring.items(), 1);
  await box.run(['uninstall', '--purge']);
  assert.equal(keyring.items(), 0);
});

test('a keychain that has gone is named, and a new sign-in goes to the file', { skip }, async (t) => {
  const box = sandbox(t);
  const [keyring, server] = [await privateKeyring(box), await oauthServer(box)];
  await signIn(box, ['--url', server.url]);
  await keyring.stop();
  const client = await connect(box, [EXECUTABLE, 'proxy', '--url', server.url]);
  await assert.rejects(client.call('a'), /keychain cannot be read.*shadowshield-mcp login/);
  assert.match((await signIn(box, ['--url', server.url])).output, /in a private file/);
  await client.call('a');
});
