import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { handleIn, tokens } from './support/mcp.mjs';
import { modelFolder } from './support/model.mjs';
import { EXECUTABLE, sandbox } from './support/sandbox.mjs';

const MODEL = modelFolder();
const withModel = (t) => sandbox(t, { optimize: { modelFolder: MODEL } });
const EVERYWHERE = { start: { line: 0, character: 0 }, end: { line: 999, character: 0 } };

/** An editor's end of the protocol, initialised on the sandbox's working folder. */
async function editor(box) {
  const child = spawn(EXECUTABLE, ['lsp'], { env: box.env, stdio: ['pipe', 'pipe', 'inherit'] });
  const [events, ended] = [new EventEmitter(), once(child, 'close')];
  let [buffer, lastId] = [Buffer.alloc(0), 0];
  child.stdout.on('data', (chunk) => {
    buffer = Buffer.concat([buffer, chunk]);
    for (let head; (head = /^Content-Length: (\d+)\r\n\r\n/.exec(buffer.toString('latin1', 0, 40)));) {
      const end = head[0].length + Number(head[1]);
      if (buffer.length < end) break;
      const message = JSON.parse(buffer.subarray(head[0].length, end));
      buffer = buffer.subarray(end);
      events.emit(message.method ?? `answer ${message.id}`, message.method ? message.params : message);
    }
  });
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  const next = async (event) => (await once(events, event, { signal: AbortSignal.timeout(60_000) }))[0];
  const client = {
    ended,
    next,
    notify: (method, params) => send({ method, params }),
    ask: (method, params) => (send({ id: ++lastId, method, params }), next(`answer ${lastId}`)),
    request: async (method, params) => (await client.ask(method, params)).result,
    diagnostics: async () => (await next('textDocument/publishDiagnostics')).diagnostics,
    open(name, text, languageId = 'markdown') {
      const uri = pathToFileURL(join(box.work, name)).href;
      client.notify('textDocument/didOpen', { textDocument: { uri, languageId, version: 1, text } });
      return { uri };
    },
    actions: (textDocument, range = EVERYWHERE, only) =>
      client.request('textDocument/codeAction', { textDocument, range, context: { diagnostics: [], only } }),
  };
  box.defer(() => (child.stdin.end(), ended));
  await client.request('initialize', { rootUri: pathToFileURL(box.work).href, capabilities: {} });
  client.notify('initialized', {});
  return client;
}

function applied(text, { edit }) {
  const lines = text.split(/(?<=\n)/);
  const offset = ({ line, character }) => lines.slice(0, line).join('').length + character;
  const replace = (done, { range, newText }) =>
    done.slice(0, offset(range.start)) + newText + done.slice(offset(range.end));
  return Object.values(edit.changes)[0].reduceRight(replace, text);
}

for (const [saved, save] of [
  ['LF', (text) => text],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
]) {
  test(`${saved}: each rewrite is a quick fix with its saving, and findings are diagnostics`, async (t) => {
    const box = withModel(t);
    box.write('package.json', '{"scripts": {"test": "node --test"}}');
    const text = save('# Rules\n\nKeep 🚀 é in order to test.\n\nPlease make sure to run `npm run lint`.\n');
    const client = await editor(box);
    const file = client.open('CLAUDE.md', text);
    const diagnostics = await client.diagnostics();
    assert.deepEqual(
      diagnostics.map(({ code, range }) => [code, range.start.line, range.start.character]),
      [
        ['shorter', 2, 10],
        ['shorter', 4, 0],
        ['missing-script', 4, 33],
      ],
    );
    const [fix, all] = await client.actions(file, diagnostics[1].range);
    const fixed = text.replace('Please make sure to run', 'Run');
    assert.deepEqual([applied(text, fix), fix.title], [fixed, `Shorten: save ${tokens(text) - tokens(fixed)} tokens`]);
    assert.equal(applied(text, all), fixed.replace('in order to', 'to'));

    const change = { range: diagnostics[1].range, text: Object.values(fix.edit.changes)[0][0].newText };
    client.notify('textDocument/didChange', { textDocument: { ...file, version: 2 }, contentChanges: [change] });
    assert.equal((await client.diagnostics()).length, 2);
    box.write('package.json', '{"scripts": {"lint": "oxlint"}}');
    client.notify('textDocument/didSave', { textDocument: file });
    assert.equal((await client.diagnostics()).length, 1);
    client.notify('textDocument/didClose', { textDocument: file });
    assert.deepEqual(await client.diagnostics(), []);
  });
}

test('a burst of typing is analysed once, and counts are answered meanwhile', async (t) => {
  const client = await editor(withModel(t));
  const file = client.open('review.prompt.md', '');
  await client.diagnostics();
  const published = client.next('textDocument/publishDiagnostics');
  const typed = 'Please be brief.';
  for (const [character, text] of [...typed].entries()) {
    const range = { start: { line: 0, character }, end: { line: 0, character } };
    const textDocument = { ...file, version: character + 2 };
    client.notify('textDocument/didChange', { textDocument, contentChanges: [{ range, text }] });
  }
  const counted = client.request('shadowshield/countTokens', { text: typed });
  assert.equal(await Promise.race([counted, published]), tokens(typed));
  const { version, diagnostics } = await published;
  assert.deepEqual([version, diagnostics[0].message], [typed.length + 1, 'Saves 1 token: Be brief.']);
});

test('without the model it counts, finds and tidies, says what is lacking, and downloads nothing', async (t) => {
  const box = sandbox(t);
  const client = await editor(box);
  const sections = ['# Rules\n\nPlease make sure to read `docs/gone.md`.\n\n', '## Ports\n\n- **Web**: 80\n'];
  const warned = client.next('window/showMessage');
  const textDocument = client.open('AGENTS.md', sections.join(''));
  assert.deepEqual(
    (await client.diagnostics()).map(({ code, range }) => [code, range.start.line]),
    [
      ['shorter', 6],
      ['missing-path', 2],
    ],
  );
  assert.match((await warned).message, /shadowshield-mcp optimize/);
  const [first, second] = sections.map(tokens);
  const labels = [`${first} tokens, of ${first + second} tokens in the file`, `${second} tokens`];
  const lenses = await client.request('textDocument/codeLens', { textDocument });
  const hints = await client.request('textDocument/inlayHint', { textDocument, range: EVERYWHERE });
  assert.deepEqual([lenses.map(({ command }) => command.title), hints.map(({ label }) => label)], [labels, labels]);
  assert.ok(!existsSync(join(box.data, 'models')));
});

test('source and other prose get suggestions only on request, and source never on save', async (t) => {
  const client = await editor(withModel(t));
  const source = 'def total(prices):\n    # Add up the prices.\n    return sum(prices)  # noqa\n';
  for (const [name, text, language, expected, onSave] of [
    ['a.py', source, 'python', source.replace('    # Add up the prices.\n', ''), 0],
    ['README.md', 'Please make sure to run the tests.', 'markdown', 'Run the tests.', 1],
  ]) {
    const file = client.open(name, text, language);
    const [offer, ...others] = await client.actions(file);
    assert.deepEqual([offer.kind, others], ['source', []]);
    const figures = await client.request('workspace/executeCommand', offer.command);
    assert.deepEqual(figures, { suggestions: 1, saved: tokens(text) - tokens(expected) });
    assert.equal(applied(text, (await client.actions(file))[0]), expected);
    assert.equal((await client.actions(file, EVERYWHERE, ['source.fixAll'])).length, onSave);
  }
});

test('shows an original without charging for it', async (t) => {
  const box = sandbox(t);
  const log = 'INFO worker is waiting for a job\n'.repeat(400);
  const { stdout, stderr } = await box.run(['compress'], { input: log });
  const client = await editor(box);
  const [{ handle }] = await client.request('shadowshield/handles');
  assert.equal(handle, handleIn(stdout + stderr));
  assert.equal((await client.request('shadowshield/original', { handle })).original, log);
  assert.equal(box.events().length, 1);
});

test('bad requests and settings are answered with their cause, and it ends as the protocol says', async (t) => {
  const client = await editor(sandbox(t, { optimize: { threshold: 'high' } }));
  const warned = client.next('window/showMessage');
  client.open('CLAUDE.md', 'Be brief.');
  assert.match((await warned).message, /cannot suggest rewrites.*config\.json/);
  const tooLarge = client.next('window/showMessage');
  client.open('AGENTS.md', 'a '.repeat(1_000_001));
  assert.match((await tooLarge).message, /limit of 2 MB/);
  client.notify('textDocument/didChange', { textDocument: 7 });
  assert.equal((await client.ask('textDocument/hover', {})).error.code, -32601);
  assert.equal((await client.ask('textDocument/codeAction', {})).error.code, -32602);
  assert.match((await client.ask('shadowshield/original', { handle: 'x' })).error.message, /handle/);
  assert.deepEqual(await client.actions({ uri: 'file:///never/opened.md' }), []);
  await client.request('shutdown');
  client.notify('exit');
  assert.equal((await client.ended)[0], 0);
});
