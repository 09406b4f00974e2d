// Dedup with the real filesystem server. The engine's own tests cover windows, replays and races.
import assert from 'node:assert/strict';
import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, handleIn, proxied, realServer, textOf, tokens } from './support/mcp.mjs';
import { prose } from './support/samples.mjs';
import { sandbox } from './support/sandbox.mjs';

const ESSAY = prose(500);
const TEE = `
  const [log, command, ...args] = process.argv.slice(1);
  const server = require('node:child_process').spawn(command, args, { stdio: ['pipe', 1, 2] });
  process.stdin.on('data', (data) => require('node:fs').appendFileSync(log, data)).pipe(server.stdin);
`;

async function reader(box, name) {
  const log = join(box.root, 'requests.log');
  const client = await connect(
    box,
    proxied([process.execPath, '-e', TEE, log, ...realServer('filesystem', box.work)]),
    { name },
  );
  await client.listTools();
  return {
    read: async (path, meta, more) => textOf(await client.call('read_text_file', { path, ...more }, meta)),
    expand: async (text) => textOf(await client.call('shadowshield_expand', { handle: handleIn(text) })),
    callsAtServer: () => readFileSync(log, 'utf8').split('"tools/call"').length - 1,
  };
}

const inConversation = (id) => ({ 'shadowshield/conversation': id });

test('a repeated read costs 60 tokens at most and skips the server, and the next is whole', async (t) => {
  const box = sandbox(t);
  const [path, { read, expand, callsAtServer }] = [box.write('essay.txt', ESSAY), await reader(box)];
  assert.equal(await read(path), ESSAY);
  const reference = await read(path);
  assert.ok(tokens(reference) <= 60, reference);
  assert.equal(callsAtServer(), 1);
  assert.equal(await read(path), ESSAY);
  assert.equal(callsAtServer(), 2);
  assert.equal(await expand(reference), ESSAY);
});

test('an edit that keeps size and time is seen, and with an id costs under a tenth', async (t) => {
  const box = sandbox(t);
  const { read, expand } = await reader(box);
  const edited = ESSAY.replace('Sentence 250 ', 'Sentinel 250 ');
  async function readAfterEdit(name, meta) {
    const save = (text) => utimesSync(box.write(name, text), 1e9, 1e9);
    save(ESSAY);
    await read(join(box.work, name), meta);
    save(edited);
    return read(join(box.work, name), meta);
  }
  assert.equal(await readAfterEdit('a.txt'), edited);
  const delta = await readAfterEdit('b.txt', inConversation('one'));
  assert.match(delta, /^-Sentence 250 .*\n\+Sentinel 250 /m);
  assert.ok(tokens(delta) < tokens(ESSAY) / 10);
  assert.equal(await expand(delta), edited);
});

test('a read after a partial one shows the rest, and another conversation or a new process gets the whole', async (t) => {
  const box = sandbox(t);
  const [path, { read }] = [box.write('essay.txt', ESSAY), await reader(box)];
  await read(path, inConversation('one'), { head: 490 });
  const rest = await read(path, inConversation('one'));
  assert.ok(
    rest.startsWith('[… 487 lines omitted, same as lines 1-487 of your last read_text_file of this file]\n'),
    rest,
  );
  assert.ok(rest.includes(ESSAY.split('\n').slice(487).join('\n')));
  for (const meta of [inConversation('two'), undefined]) assert.equal(await read(path, meta), ESSAY);
  assert.equal(await (await reader(box)).read(path), ESSAY);
});

test("with Claude Code's hooks, a subagent's first read and one after compaction or a new prompt are whole", async (t) => {
  const box = sandbox(t);
  const [path, { read }] = [box.write('essay.txt', ESSAY), await reader(box, 'claude-code')];
  const hook = async (event) => {
    const { code, stdout } = await box.run(['hook'], { input: JSON.stringify({ session_id: 's', ...event }) });
    assert.deepEqual([code, stdout], [0, '']);
  };
  let calls = 0;
  async function readAs(agent_id, prompt_id = 'first') {
    const call = { tool_name: 'mcp__fs__read_text_file', tool_use_id: `toolu_${++calls}`, agent_id, prompt_id };
    await hook({ hook_event_name: 'PreToolUse', ...call });
    const text = await read(path, { 'claudecode/toolUseId': call.tool_use_id });
    await hook({ hook_event_name: 'PostToolUse', ...call, tool_response: [{ type: 'text', text }] });
    return text;
  }
  assert.equal(await readAs(undefined), ESSAY);
  assert.equal(await readAs('subagent'), ESSAY);
  assert.match(await readAs('subagent'), /^\[shadowshield: unchanged since your last/);
  await hook({ hook_event_name: 'PostCompact' });
  assert.equal(await readAs(undefined), ESSAY);
  assert.equal(await readAs(undefined, 'after a rewind'), ESSAY);
});

test('a built-in tool that may have written, even a failed one, prevents a replay', async (t) => {
  const box = sandbox(t);
  const { read, callsAtServer } = await reader(box);
  for (const [tool_name, calls] of [
    ['Read', 1],
    ['Bash', 3],
  ]) {
    const path = box.write(`${tool_name}.txt`, ESSAY);
    await read(path);
    await box.run(['hook'], { input: JSON.stringify({ hook_event_name: 'PostToolUseFailure', tool_name }) });
    await read(path);
    assert.equal(callsAtServer(), calls);
  }
});
