// compress, expand, show and cache clear.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { handleIn, tokens } from './support/mcp.mjs';
import { prose, records } from './support/samples.mjs';
import { sandbox } from './support/sandbox.mjs';

test('compress prints the text and, apart from it, the marker', async (t) => {
  const box = sandbox(t);
  const input = '{"id": 7, "title": "Crash", "body": "", "assignee": null, "state": "open", "etag": "x"}';
  const { stdout, stderr } = await box.run(['compress', '--keep', 'id,title,body,assignee,state'], { input });
  assert.equal(stdout, 'id:7\ntitle:Crash\nstate:open\n');
  assert.equal((await box.run(['expand', handleIn(stderr)])).stdout, input);

  const report = JSON.parse((await box.run(['compress', box.write('a.json', records(40)), '--json'])).stdout);
  assert.deepEqual([report.tokensBefore, report.tokensAfter], [tokens(records(40)), tokens(report.text)]);
  assert.equal((await box.run(['expand', report.handle, '--path', '/39/id'])).stdout, '39');
  assert.equal((await box.run(['compress'], { input: prose(50).trim() })).stdout, prose(50).trim());
});

test('a file with a BOM and CRLF compresses like a clean one, and comes back as it was', async (t) => {
  const box = sandbox(t);
  const saved = `\uFEFF${records(40).replaceAll('\n', '\r\n')}\r\n`;
  const [clean, result] = await Promise.all([records(40), saved].map((input) => box.run(['compress'], { input })));
  assert.equal(result.stdout, clean.stdout);
  assert.equal((await box.run(['expand', handleIn(result.stderr)])).stdout, saved);
});

test('bad input gets a message that names the cause', async (t) => {
  const box = sandbox(t);
  for (const [args, cause] of [
    [['compress', 'missing.json'], /cannot read missing\.json/],
    [['compress', box.write('wide.json', Buffer.from('\uFEFF{}', 'utf16le'))], /another encoding than UTF-8/],
    [['compress', box.write('huge.txt', Buffer.alloc(65 * 2 ** 20))], /over the limit of 64 MB/],
    [['compress', '--level', 'most'], /expected one of `off`, `lossless`/],
    [['expand', 'ss:0123456789ab'], /unknown or has expired/],
    [['show', 'nonsense'], /not a handle/],
    [['run', '--', 'no-such-program'], /cannot start no-such-program/],
    [['run', '--save', 'no/folder/log', '--', 'node'], /cannot write no.folder.log/],
  ]) {
    const { code, stdout, stderr } = await box.run(args);
    assert.ok(code > 0 && stdout === '', args.join(' '));
    assert.match(stderr, cause);
  }
});

test('show lists calls and compares one, until the cache is cleared', async (t) => {
  const box = sandbox(t);
  assert.match((await box.run(['show'])).stdout, /No calls yet/);
  const { text, handle } = JSON.parse((await box.run(['compress', '--json'], { input: records(40) })).stdout);
  assert.match((await box.run(['show'])).stdout, new RegExp(`shadowshield compress .* ${handle} +compression: json`));
  const { stdout } = await box.run(['show', handle]);
  assert.ok(stdout.includes(records(40)) && stdout.includes(text));
  assert.equal((await box.run(['cache', 'clear'])).stdout, 'Forgot 1 original.\n');
  assert.equal((await box.run(['expand', handle])).code, 1);
});
