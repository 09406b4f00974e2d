// One table of results through the proxy, the library, the hook and `run`. They may differ only as their profiles say.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, proxied } from './support/mcp.mjs';
import { prose, records } from './support/samples.mjs';
import { EXECUTABLE, ROOT, sandbox } from './support/sandbox.mjs';

const capture = (name) => readFileSync(join(ROOT, 'bench/corpus', name), 'utf8');
const text = (value) => ({ type: 'text', text: value });
const IMAGE = { type: 'image', data: 'AAAA', mimeType: 'image/png' };
const MARKER = '[shadowshield: reformatted. Original: shadowshield_expand ss:0123456789ab]';
const SETTINGS = { tools: { for_program: { format: 'json' } } };

/** `whole` rows must pass as they came. `command` rows also go through the shell's hook and `run`. */
const table = (box) => [
  { name: 'records', content: [text(records(60))] },
  { name: 'a page', content: [text(capture('web/guide.html'))] },
  { name: 'captions and images', content: [text('Before:'), IMAGE, text(records(60, 1)), IMAGE, text('After')] },
  { name: 'JSON for a program', tool: 'for_program', content: [text(records(60, 2))] },
  { name: 'an essay', content: [text(prose(60))], whole: true },
  { name: 'the same essay', content: [text(prose(60))], repeats: true },
  { name: 'a small result', content: [text(records(1))], whole: true },
  { name: 'a local file', input: { at: box.write('a', records(60, 3)) }, content: [text(records(60, 3))], whole: true },
  { name: 'a test run', command: 'pytest -v', content: [text(capture('logs/pytest.log'))] },
  { name: 'a search', command: 'grep -rn x .', content: [text(capture('text/grep-numbered.txt'))] },
  { name: 'a printed file', command: 'tail -99 a.log', content: [text(capture('logs/jest.log'))], whole: true },
  {
    name: 'output under run',
    command: 'npm t',
    content: [text(`${capture('logs/mocha.log')}${MARKER}\nok`)],
    whole: true,
  },
];

const toolOf = ({ tool, command }) => tool ?? (command ? 'run_command' : 'call');
const inputOf = ({ input, command, name, repeats }) =>
  input ?? (command ? { command } : { n: repeats ? 'an essay' : name });

async function byMcp(box, wrap) {
  const server = [process.execPath, join(ROOT, 'tests/support/echo.mjs'), join(box.work, 'next.json')];
  const client = await connect(box, wrap(server), { name: 'claude-code' });
  await client.listTools();
  async function call(tool, input, content) {
    box.write('next.json', JSON.stringify({ content }));
    return client.call(tool, input, { 'shadowshield/conversation': 'one' });
  }
  return {
    shown: async (row) => (await call(toolOf(row), inputOf(row), row.content)).content,
    refuses: async (tool, input) => (await call(tool, input, [])).isError === true,
  };
}

function byHook(box) {
  async function hook(hook_event_name, tool_name, tool_input, tool_response) {
    const input = JSON.stringify({ hook_event_name, session_id: 'one', tool_name, tool_input, tool_response });
    return JSON.parse((await box.run(['hook'], { input, program: [EXECUTABLE] })).stdout || '{}').hookSpecificOutput;
  }
  return {
    async shown(row) {
      const tool = row.command ? 'Bash' : `mcp__echo__${toolOf(row)}`;
      const response = row.command ? { stdout: row.content[0].text, stderr: '' } : row.content;
      const output = (await hook('PostToolUse', tool, inputOf(row), response))?.updatedToolOutput ?? response;
      return row.command ? [text(output.stdout)] : output;
    },
    refuses: async (tool, input) =>
      (await hook('PreToolUse', `mcp__echo__${tool}`, input))?.permissionDecision === 'deny',
  };
}

async function byRun(box, { command, content }) {
  const [name, ...args] = command.split(' ');
  const program = box.write(`bin/${name}`, `#!/bin/sh\nexec cat '${box.write('output', content[0].text)}'\n`);
  chmodSync(program, 0o755);
  const { stdout } = await box.run(['run', '--', program, ...args], { program: [EXECUTABLE] });
  // Its profile names a command as the way back, and it ends its marker's line.
  return [text(stdout.replace(/npx shadowshield-mcp expand (ss:\w+\])\n$/, 'shadowshield_expand $1'))];
}

test('every entry point gives the same form, and refuses the same calls', async (t) => {
  const boxes = [1, 2, 3, 4].map(() => sandbox(t, SETTINGS));
  const [proxy, library] = await Promise.all([byMcp(boxes[0], proxied), byMcp(boxes[1], (it) => [...it, 'shield'])]);
  const hook = byHook(boxes[2]);
  const rows = table(boxes[3]);
  for (const row of rows) {
    const expected = await proxy.shown(row);
    assert.equal(JSON.stringify(expected) === JSON.stringify(row.content), row.whole === true, row.name);
    assert.deepEqual(await library.shown(row), expected, `library: ${row.name}`);
    assert.deepEqual(await hook.shown(row), expected, `hook: ${row.name}`);
    if (row.command && process.platform !== 'win32') {
      assert.deepEqual(await byRun(boxes[3], row), expected, `run: ${row.name}`);
    }
  }
  const [{ text: quoted }] = await proxy.shown({ ...rows[0], name: 'once more' });
  for (const entry of [proxy, library, hook]) {
    assert.deepEqual(
      [await entry.refuses('save', { quoted }), await entry.refuses('search', { quoted })],
      [true, false],
    );
  }
});
