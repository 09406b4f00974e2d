import assert from 'node:assert/strict';
import { test } from 'node:test';
import { connect, realServer } from './support/mcp.mjs';
import { LAUNCHER, sandbox } from './support/sandbox.mjs';

const name = 'shadowshield_shorten';

for (const hasGateway of [false, true]) {
  test(`the prompt for a bold rewrite is offered ${hasGateway ? 'by the gateway' : 'alone'}`, async (t) => {
    const box = sandbox(t);
    const [command, ...args] = realServer('memory');
    const file = box.write('downstream.json', JSON.stringify({ mcpServers: { memory: { command, args } } }));
    const client = await connect(box, [...LAUNCHER, 'serve', ...(hasGateway ? ['--downstream', file] : [])]);
    assert.ok(client.getServerCapabilities().prompts);
    assert.equal((await client.listPrompts()).prompts[0].name, name);
    const text = async (given) => (await client.getPrompt({ name, arguments: given })).messages[0].content.text;
    assert.match(await text({ path: 'a"\n.md' }), /^Shorten the file "a\\"\\n.md"\.[^]*shadowshield_optimize/);
    assert.match(await text(), /^Shorten this project's instruction files/);
    await assert.rejects(text({ file: 'a.md' }), { code: -32602, message: /only the argument `path`/ });
    await assert.rejects(client.getPrompt({ name: 'nothing' }), { code: -32602 });
  });
}
