// The ledger against what each real client's model was spared: the same conversation, without and with ShadowShield.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { statsOf } from '../support/ledger.mjs';
import { realServer, tokens } from '../support/mcp.mjs';
import { CLIENTS, codex, codexWithoutScripts } from './support/clients.mjs';
import { converse } from './support/converse.mjs';
import { install, installed, plain } from './support/installed.mjs';
import { FAILURE, orders, SHOP, sourceFile } from './support/samples.mjs';

const CALLS = [
  ['shop', 'orders', { count: 2 }],
  ['shop', 'orders', { count: 90 }],
  ['shop', 'orders_twice', { count: 70 }],
  ['shop', 'orders_typed', { count: 80 }],
  ['files', 'read_text_file', { path: 'rates.js' }],
  // These two are past every client's cap.
  ['shop', 'orders', { count: 800 }],
  ['shop', 'log', { count: 900 }],
];

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** All that a model reads of a request: its texts, and the tool definitions as JSON. */
function tokensOf({ body, tools }) {
  const notRead = /^(tools|id|call_id|tool_call_id|tool_use_id|metadata|client_metadata|prompt_cache_key)$/;
  const count = ([key, value]) => {
    if (notRead.test(key) || value === null) return 0;
    return typeof value === 'object' ? sum(Object.entries(value).map(count)) : tokens(String(value));
  };
  return count(['body', body]) + sum(tools.map((tool) => tokens(JSON.stringify(tool))));
}

for (const client of [...CLIENTS, codexWithoutScripts]) {
  test(`${client.title}: the ledger is within 5% of the real difference`, async (t) => {
    const [command, ...args] = realServer('filesystem', '.');
    const box = plain(t, client, { shop: SHOP, files: { command, args } });
    box.write('rates.js', sourceFile(60));
    const turns = CALLS.map((call) => client.mcpCall(...call));

    const without = await converse(client, box, turns);
    const shielded = await converse(client, await install(box, client), turns);

    const spared = (at) => tokensOf(without.requests.at(at)) - tokensOf(shielded.requests.at(at));
    const { saved } = await statsOf(box);
    const byCall = CALLS.map((_, at) => tokens(without.results[at]) - tokens(shielded.results[at]));
    t.diagnostic(`ledger ${saved}, real ${spared(-1)}: ${spared(0)} at the start, then ${byCall.join(', ')}`);
    t.diagnostic(`events: ${box.events().map(({ before, after }) => before - after)}`);

    assert.ok(Math.abs(saved - spared(-1)) <= 0.05 * spared(-1));
    for (const at of [1, 2, 3]) assert.ok(byCall[at] > 0.2 * tokens(without.results[at]), `call ${at} is shorter`);
    assert.match(shielded.results[4], /rate60 = scale/);
    assert.ok(shielded.results.at(-1).includes(FAILURE));
  });
}

test("Codex's scripts parse both parts of a result, also of a repeated one", async (t) => {
  const box = await installed(t, codex, { shop: SHOP });
  const source = `
    for (const tool of ['orders_typed', 'orders_typed', 'orders']) {
      const { content, structuredContent } = await tools['mcp__shop__' + tool]({ count: 90 });
      const parts = [JSON.parse(content[0].text), structuredContent].filter(Boolean);
      for (const { orders } of parts) text('total ' + orders.reduce((sum, order) => sum + order.total_cents, 0));
    }`;
  const { results } = await converse(codex, box, [{ name: 'exec', source }]);
  const total = `total ${sum(orders(90).map((order) => order.total_cents))}`;
  assert.deepEqual(results[0].match(/total \w+/g), Array(5).fill(total));
  assert.ok(box.events().some(({ before, after }) => after < before));
});
