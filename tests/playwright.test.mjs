// The real Playwright server and Chromium behind the proxy, on a page served from loopback.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { connect, handleIn, proxied, textOf, tokens } from './support/mcp.mjs';
import { CHROMIUM, QUIET_BROWSER, needs } from './support/programs.mjs';
import { ROOT, sandbox } from './support/sandbox.mjs';

const options = { ...needs(CHROMIUM, 'Chromium'), timeout: 180_000 };

/** Serves the order form, and collects what is submitted. */
async function serveShop(box) {
  const orders = [];
  const server = createServer(async (request, response) => {
    if (request.method === 'POST') {
      orders.push(Object.fromEntries(new URLSearchParams(await text(request))));
      response.end('Order 4711 is on its way');
    } else {
      response.setHeader('content-type', 'text/html');
      response.end(readFileSync(join(ROOT, 'bench/corpus/web/order-form.html')));
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  box.defer(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, orders };
}

/** Opens the form. `call` returns a tool's text, and fails on an error. */
async function openShop(t, meta) {
  const box = sandbox(t);
  const { url, orders } = await serveShop(box);
  const config = box.write('playwright.json', JSON.stringify({ browser: { launchOptions: { args: QUIET_BROWSER } } }));
  const server = [process.execPath, join(ROOT, 'node_modules/@playwright/mcp/cli.js'), '--config', config];
  server.push('--headless', '--isolated', '--executable-path', CHROMIUM, '--timeout-action', '30000');
  if (process.getuid?.() === 0) server.push('--no-sandbox');
  const client = await connect(box, proxied(server));
  await client.listTools();
  async function call(tool, input) {
    const result = await client.call(tool, input, meta);
    assert.ok(!result.isError, textOf(result));
    return textOf(result);
  }
  await call('browser_navigate', { url });
  return { call, orders };
}

/** The first ref after `label` on its line. */
function refOf(snapshot, label) {
  const ref = snapshot.split(label)[1]?.match(/^.*?\[((?:f\d+)?e\d+)\]/)?.[1];
  assert.ok(ref, `no ref for ${label} in:\n${snapshot}`);
  return ref;
}

test('a form is completed with refs from shortened snapshots alone', options, async (t) => {
  const { call, orders } = await openShop(t);
  const blank = await call('browser_snapshot');
  const original = await call('shadowshield_expand', { handle: handleIn(blank) });
  assert.match(original, /\[ref=/);
  assert.doesNotMatch(blank, /\[ref=/);
  assert.ok(tokens(blank) < tokens(original) * 0.6, `${tokens(original)} tokens became ${tokens(blank)}`);
  assert.match(blank, /button "Place order" \[disabled\]/);

  const field = (type, name, value, role = type) => ({ type, name, value, target: refOf(blank, `${role} "${name}`) });
  const fields = [
    field('textbox', 'Shop name', 'Corner Shop'),
    field('textbox', 'Email', 'corner@example.com'),
    field('textbox', 'Notes', 'Gate: "12", second floor'),
    field('textbox', 'Packets', '12', 'spinbutton'),
    field('combobox', 'Variety', 'Leek'),
    field('radio', 'Courier', 'true'),
    field('checkbox', 'I accept the terms', 'true'),
  ];
  await call('browser_fill_form', { fields });
  // An element with a click handler, which the snapshot shows as plain text.
  await call('browser_click', { target: refOf(blank, 'Wrap as a gift') });

  const filled = await call('browser_snapshot');
  assert.match(filled, /textbox "Shop name" .*: Corner Shop\n/);
  assert.match(filled, /option "Leek" \[selected\]/);
  assert.match(filled, /radio "Courier" \[checked\]/);
  assert.doesNotMatch(filled, /"Place order" \[disabled\]/);

  await call('browser_click', { target: refOf(filled, 'button "Place order"') });
  await call('browser_wait_for', { text: 'Order 4711' });
  assert.match(await call('browser_snapshot'), /status .*: Order 4711 is on its way/);
  assert.deepEqual(orders, [
    {
      name: 'Corner Shop',
      email: 'corner@example.com',
      notes: 'Gate: "12", second floor',
      variety: 'Leek',
      packets: '12',
      post: 'courier',
      gift: 'yes',
      terms: 'on',
    },
  ]);
});

test('within a conversation, the next snapshot comes as its changes', options, async (t) => {
  const { call, orders } = await openShop(t, { 'shadowshield/conversation': 'order' });
  const first = await call('browser_snapshot');
  await call('browser_click', { target: refOf(first, 'checkbox "I accept the terms"') });

  const changes = await call('browser_snapshot');
  assert.match(changes, /checkbox "I accept the terms" \[checked\]/);
  t.diagnostic(`${tokens(first)} tokens, then ${tokens(changes)}`);
  assert.match(changes, /^@@ /m);
  assert.doesNotMatch(changes, /Sowing times/);
  assert.ok(tokens(changes) < tokens(first) / 2, changes);

  // Refs from the first snapshot still hold where the changes say nothing.
  await call('browser_type', { target: refOf(first, 'textbox "Shop name"'), text: 'Corner Shop' });
  await call('browser_click', { target: refOf(changes, 'button "Place order"') });
  await call('browser_wait_for', { text: 'Order 4711' });
  assert.equal(orders[0].name, 'Corner Shop');
});
