// Each real client loads what `install --remote` wrote, and reaches every kind of server through it.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { homeFile, setup } from '../support/clients.mjs';
import { mixOfServers, mixedConfigs } from '../support/mix.mjs';
import { signIn } from '../support/oauth.mjs';
import { sandbox } from '../support/sandbox.mjs';
import { CLIENTS } from './support/clients.mjs';
import { converse } from './support/converse.mjs';

for (const client of CLIENTS) {
  test(`${client.title} reaches header, keyless, SSE and OAuth servers through the proxy`, async (t) => {
    const box = sandbox(t);
    const { install } = setup(box);
    const servers = await mixOfServers(box);
    const [name, config] = mixedConfigs(servers)[client.id];
    client.configure(box, {});
    const path = join(box.home, name);
    const isJson = typeof config !== 'string' && existsSync(path);
    homeFile(box, name, isJson ? { ...JSON.parse(readFileSync(path, 'utf8')), ...config } : config);
    await signIn(box, ['hosted']);
    assert.match((await install('--remote', '--client', client.id)).stdout, /5 through a proxy/);

    for (const server of Object.values(servers)) server.seen.length = 0;
    const { results } = await converse(client, box, [client.mcpCall('old', 'hello', {})], {
      args: client.id === 'claude-code' ? ['--allowedTools', 'mcp__old'] : [],
      env: { ENABLE_TOOL_SEARCH: 'false' },
    });
    assert.match(JSON.stringify(results), /hello/);
    assert.equal(servers.old.sent('tools/call').length, 1);
    for (const [kind, server] of Object.entries(servers)) assert.ok(server.sent('tools/list').length > 0, kind);
  });
}
