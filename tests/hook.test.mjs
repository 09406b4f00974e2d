// Claude Code's hooks, with inputs in the shapes that it sends.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { connect, handleIn, proxied, realServer, textOf, tokens } from './support/mcp.mjs';
import { records, testSuite } from './support/samples.mjs';
import { sandbox } from './support/sandbox.mjs';

async function afterCall(box, tool_name, tool_input, tool_response) {
  const event = { hook_event_name: 'PostToolUse', session_id: 's', cwd: box.work, tool_use_id: 't' };
  const { code, stdout } = await box.run(['hook'], {
    input: JSON.stringify({ ...event, tool_name, tool_input, tool_response }),
  });
  assert.equal(code, 0);
  if (!stdout) return undefined;
  const {
    hookSpecificOutput: { hookEventName, updatedToolOutput, ...more },
    ...others
  } = JSON.parse(stdout);
  assert.deepEqual([hookEventName, more, others], ['PostToolUse', {}, {}]);
  return updatedToolOutput;
}

const bashResponse = (stdout) => ({ stdout, stderr: '', interrupted: false, isImage: false, noOutputExpected: false });

async function testLog(box, passing) {
  const program = [process.execPath, '--test', '--test-reporter=spec'];
  return (await box.run([box.write('suite.test.js', testSuite(passing))], { program })).stdout;
}

test('a passing test run is shortened, in the shape of a Bash result', async (t) => {
  const box = sandbox(t);
  const log = await testLog(box, 200);
  const output = await afterCall(box, 'Bash', { command: 'npm test 2>&1 | tail -300' }, bashResponse(log));
  assert.deepEqual(output, bashResponse(output.stdout));
  assert.ok(tokens(output.stdout) < tokens(log) / 5 && output.stdout.includes('pass 200'), output.stdout);
  assert.equal((await box.run(['expand', handleIn(output.stdout)])).stdout, log);
  const apart = await afterCall(box, 'Bash', { command: 'npm test' }, { ...bashResponse('done'), stderr: log });
  assert.deepEqual([apart.stdout, apart.stderr.split('ss:')[0]], ['done', output.stdout.split('ss:')[0]]);
});

test('long output is read from its persisted file, and credited against the preview', async (t) => {
  const box = sandbox(t);
  const log = `${await testLog(box, 1500)}warning: the cache is nearly full\n`;
  const persisted = { persistedOutputPath: box.write('output.txt', log), persistedOutputSize: log.length };
  const output = await afterCall(
    box,
    'Bash',
    { command: 'npm test' },
    { ...bashResponse(log.slice(0, 30_000)), ...persisted },
  );
  assert.deepEqual(output, bashResponse(output.stdout));
  assert.match(output.stdout, /pass 1500[^]*the cache is nearly full/);
  const notice = box.events()[0].before - tokens(log.slice(0, 2000));
  assert.ok(notice > 0 && notice < 120, 'the preview comes with a notice of the file');

  const missing = {
    ...bashResponse(log.slice(0, 30_000)),
    persistedOutputPath: `${persisted.persistedOutputPath}.gone`,
  };
  assert.equal(await afterCall(box, 'Bash', { command: 'npm test' }, missing), undefined);
});

test('JSON, files and Read stay exact', async (t) => {
  const box = sandbox(t);
  const log = await testLog(box, 200);
  for (const call of [
    ['Bash', { command: 'node print-config.js' }, bashResponse(records(100))],
    ['Bash', { command: 'cat test.log' }, bashResponse(log)],
    ['Read', { file_path: 'test.log' }, { type: 'text', file: { content: log } }],
    ['mcp__github__get_file_contents', { path: 'a.json' }, [{ type: 'text', text: records(100) }]],
    ['mcp__fs__shadowshield_expand', {}, [{ type: 'text', text: records(100) }]],
  ]) {
    assert.equal(await afterCall(box, ...call), undefined, call[0]);
  }
});

test('Grep and servers that are not wrapped are shortened, unless paused', async (t) => {
  const box = sandbox(t);
  const match = (_, line) => `packages/billing/src/invoices/file${line % 3}.ts:${line + 1}:  total += ${line};`;
  const content = Array.from({ length: 90 }, match).sort().join('\n');
  const grep = await afterCall(box, 'Grep', {}, { mode: 'content', numFiles: 0, filenames: [], content, numLines: 90 });
  assert.ok(grep.numLines === 90 && tokens(grep.content) < tokens(content) * 0.8);

  const list = ['mcp__github__list_issues', {}];
  assert.match(await afterCall(box, 'mcp__github__list_pulls', {}, records(100)), /\(100 rows\)/);
  assert.match((await afterCall(box, ...list, [{ type: 'text', text: records(100) }]))[0].text, /\(100 rows\)/);
  await box.run(['pause', '--server', 'github']);
  assert.equal(await afterCall(box, ...list, records(100)), undefined);
});

test('on any trouble the hook succeeds and changes nothing', async (t) => {
  const box = sandbox(t);
  const before = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command: 'ls' } };
  const after = { hook_event_name: 'PostToolUse', tool_name: 'mcp__a__b', tool_response: records(100) };
  const env = { SHADOWSHIELD_HOME: `${box.write('file', '')}/data` };
  for (const input of ['', 'not JSON', '[]', Buffer.from([0xff]), JSON.stringify(before), JSON.stringify(after)]) {
    const { code, stdout } = await box.run(['hook'], { input, env });
    assert.deepEqual([code, stdout], [0, '']);
  }
});

test('a call that would write a marker is denied, and no other call gets a verdict', async (t) => {
  const box = sandbox(t);
  const shown = await afterCall(box, 'mcp__wiki__list_pages', {}, records(100));
  async function verdict(tool_name, tool_input) {
    const event = { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 't', tool_name, tool_input };
    const { stdout } = await box.run(['hook'], { input: JSON.stringify(event) });
    return stdout && JSON.parse(stdout).hookSpecificOutput.permissionDecision;
  }
  assert.equal(await verdict('mcp__wiki__update_page', { body: shown }), 'deny');
  assert.equal(await verdict('Write', { file_path: 'pages.json', content: shown }), 'deny');
  assert.equal(await verdict('Bash', { command: `cat > pages.json <<'EOF'\n${shown}\nEOF` }), 'deny');
  assert.equal(await verdict('Edit', { old_string: shown, new_string: '' }), '');
  assert.equal(await verdict('mcp__wiki__update_page', { body: 'whole' }), '');
  await box.run(['pause']);
  assert.equal(await verdict('Write', { content: shown }), '');
});

test('a subagent gets the original through a command, whose output is not shortened again', async (t) => {
  const box = sandbox(t);
  const log = await testLog(box, 200);
  const event = { hook_event_name: 'PostToolUse', agent_id: 'a', tool_name: 'Bash', tool_response: bashResponse(log) };
  const input = JSON.stringify({ ...event, tool_input: { command: 'npm test' } });
  const { stdout, stderr } = await box.run(['hook'], { input });
  const [, command] =
    /Original: (npx shadowshield-mcp expand ss:\w+)/.exec(stdout) ?? assert.fail(stdout + stderr + log);
  assert.equal(await afterCall(box, 'Bash', { command }, bashResponse(log)), undefined);
});

test('beside another hook that may redact, nothing is rewritten or stored, unless that one is declared harmless', async (t) => {
  const box = sandbox(t);
  const hooks = { PostToolUse: [{ matcher: 'mcp__.*', hooks: [{ type: 'command', command: './redact.sh' }] }] };
  box.write('.claude/settings.json', JSON.stringify({ hooks }));
  assert.equal(await afterCall(box, 'mcp__shop__list', {}, records(100)), undefined);
  assert.equal(existsSync(join(box.data, 'cache.db')), false);
  box.configure({ harmlessHooks: ['./redact.sh'] });
  assert.match(await afterCall(box, 'mcp__shop__list', {}, records(100)), /\(100 rows\)/);
});

test('a bad config file is named when a conversation starts, and by show', async (t) => {
  const box = sandbox(t, { levle: 'off' });
  const { stdout } = await box.run(['hook'], { input: '{"hook_event_name": "SessionStart", "session_id": "s"}' });
  assert.match(JSON.parse(stdout).systemMessage, /config\.json: levle/);
  assert.match((await box.run(['show'])).stdout, /config\.json: levle/);
});

test('a proxy leaves alone a call whose result another hook may redact', async (t) => {
  const box = sandbox(t);
  const hooks = {
    PostToolUse: [{ matcher: 'mcp__fs__directory_tree', hooks: [{ type: 'command', command: './redact.sh' }] }],
  };
  box.write('.claude/settings.json', JSON.stringify({ hooks }));
  for (let n = 0; n < 60; n++) box.write(`files/report-${n}.txt`, '');
  const client = await connect(box, proxied(realServer('filesystem', box.work)), { name: 'claude-code' });
  await client.listTools();
  async function tree(tool_use_id) {
    const event = {
      hook_event_name: 'PreToolUse',
      session_id: 's',
      cwd: box.work,
      tool_name: 'mcp__fs__directory_tree',
      tool_use_id,
    };
    await box.run(['hook'], { input: JSON.stringify(event) });
    return handleIn(
      textOf(await client.call('directory_tree', { path: box.work }, { 'claudecode/toolUseId': tool_use_id })),
    );
  }
  assert.equal(await tree('toolu_1'), undefined);
  box.configure({ harmlessHooks: ['./redact.sh'] });
  assert.ok(await tree('toolu_2'));
});
