import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import * as types from '@modelcontextprotocol/sdk/types.js';
import { everythingOverHttp, mockRemote, statelessOverHttp } from './support/http.mjs';
import { SCRIPTED, start } from './support/lines.mjs';
import { connect, handleIn, realServer, textOf, tokens } from './support/mcp.mjs';
import { EXECUTABLE, LAUNCHER, ROOT, sandbox } from './support/sandbox.mjs';
import { STATELESS, cancelOnProgress, connectStateless, until } from './support/stateless.mjs';

const entry = ([command, ...args], more) => ({ command, args, ...more });
const real = (...args) => entry(realServer(...args));
const mock = (...args) => entry([process.execPath, join(ROOT, 'tests/support/downstream.mjs'), ...args]);

/** The command for a gateway. By default it waits long, so that a busy machine does not change the lists. */
function gateway(box, mcpServers, wait = 60) {
  const file = box.write('downstream.json', JSON.stringify({ mcpServers }));
  return [...LAUNCHER, 'serve', '--downstream', file, '--wait', String(wait)];
}

const toolNames = async (client) => (await client.listTools()).tools.map((tool) => tool.name);
const pidIn = (file) => until(() => existsSync(file) && Number(readFileSync(file, 'utf8')));

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test('tools, prompts, resources and completions arrive as their server gives them', async (t) => {
  const box = sandbox(t, { level: 'off' });
  const direct = await connect(box, realServer('everything'));
  const client = await connect(box, gateway(box, { everything: real('everything'), memory: real('memory') }));

  const { tools } = await direct.listTools();
  const offered = (await client.listTools()).tools.slice(4, 4 + tools.length);
  // On a busy machine the server starts late, and its instructions come this way.
  [offered[0].description] = offered[0].description.split('\n\nInstructions of the server');
  assert.deepEqual(offered, tools);
  const completion = {
    ref: { type: 'ref/prompt', name: 'completable-prompt' },
    argument: { name: 'department', value: 'E' },
  };
  const questions = [
    (it) => it.getPrompt({ name: 'args-prompt', arguments: { city: 'Zürich' } }),
    async (it) => (await it.listPrompts()).prompts.filter(({ name }) => name !== 'shadowshield_shorten'),
    (it) => it.listResourceTemplates(),
    (it) => it.readResource({ uri: 'demo://resource/static/document/features.md' }),
    async (it) => (await it.readResource({ uri: 'demo://resource/dynamic/text/7' })).contents[0].uri,
    (it) => it.complete(completion),
    (it) => it.call('get-tiny-image'),
    (it) => it.call('get-structured-content', { location: 'Chicago' }),
  ];
  for (const ask of questions) assert.deepEqual(await ask(client), await ask(direct));
  await assert.rejects(client.call('nothing'), { code: -32602 });
});

test('results go through the engine, under the real client and server names', async (t) => {
  const box = sandbox(t);
  const content = Array.from({ length: 300 }, (_, line) => `line ${line} of the notes`).join('\n');
  const path = box.write('notes.txt', content);
  const client = await connect(box, gateway(box, { files: real('filesystem', box.work) }), { name: 'claude-code' });

  const { tools } = await client.listTools();
  assert.equal(tools.filter((tool) => tool.name.includes('shadowshield_expand')).length, 1);
  assert.ok(tools.every((tool) => !tool.outputSchema));
  assert.equal(textOf(await client.call('read_text_file', { path })), content);
  const again = textOf(await client.call('read_text_file', { path }));
  assert.ok(tokens(again) <= 60, again);
  assert.equal(textOf(await client.call('shadowshield_expand', { handle: handleIn(again) })), content);
  await client.close();
  assert.ok(box.events().some((event) => event.server === 'files' && event.client === 'claude-code'));
});

test('clashing names get a prefix, and each reaches its own server', async (t) => {
  const box = sandbox(t, { level: 'off' });
  const named = (WHO) => ({ ...real('everything'), env: { WHO } });
  const servers = { one: named('first'), 'no. 2': named('${SECOND}'), plain: mock('plain') };
  const client = await connect(box, gateway(box, servers), { env: { SECOND: 'second' } });

  assert.equal(JSON.parse(textOf(await client.call('one__get-env'))).WHO, 'first');
  assert.equal(JSON.parse(textOf(await client.call('no__2__get-env'))).WHO, 'second');
  const names = await toolNames(client);
  assert.equal(new Set(names).size, names.length);
  assert.ok(!names.includes('echo') && names.includes('mirror') && names.includes('crash'));
  assert.ok((await client.getPrompt({ name: 'one__simple-prompt' })).messages.length);
  for (const uri of [(await client.listResources()).resources[0].uri, 'no--2+demo://resource/dynamic/text/3']) {
    assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
  }
});

test('long numbers, unknown fields and `_meta` survive both ways', async (t) => {
  const box = sandbox(t);
  const [, , ...args] = gateway(box, { plain: mock('plain') });
  const params = '{"name":"mirror","arguments":{"n":12345678901234567890123},"_meta":{"a/b":1.10},"new":"\\u00e9"}';
  const input = [
    '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}',
    `[{"jsonrpc":"2.0","id":"a","method":"tools/call","params":${params}},{"jsonrpc":"2.0","id":"b","method":"tools/list"}]`,
  ];
  const { stdout, code } = await box.run(args, { input: input.join('\n') });
  const batch = stdout.split('\n').find((line) => line.startsWith('['));
  assert.equal(code, 0);
  assert.ok(batch.includes(params) && batch.includes('"x-unknown":1'), stdout);
});

test('servers that fail or hang are reported, and hold up no other', async (t) => {
  const box = sandbox(t);
  const servers = {
    hung: mock('hung'),
    mute: mock('mute'),
    missing: { command: join(box.work, 'no-such-program') },
    exits: entry([process.execPath, '-e', 'process.exit(2)']),
    unset: { command: '${NOT_SET}' },
    memory: real('memory'),
  };
  const client = await connect(box, gateway(box, servers, 1));
  await until(async () => (await toolNames(client)).includes('read_graph'));
  assert.ok(!(await client.call('read_graph')).isError);
  const reports = [
    /"hung" has not answered/,
    /"mute" is slow/,
    /"missing" could not/,
    /"exits" (has )?stopped/,
    /NOT_SET is not set/,
  ];
  await until(async () => (await client.listTools()) && reports.every((report) => report.test(client.stderr)));
  await assert.rejects(client.call('nothing'), /"hung" is starting.*"missing" could not/);
});

test('the client hears of a server that starts late, and of one that dies in a call', async (t) => {
  const box = sandbox(t);
  const gate = join(box.work, 'gate');
  let changes = 0;
  const prepare = (client) => client.setNotificationHandler(types.ToolListChangedNotificationSchema, () => changes++);
  const client = await connect(box, gateway(box, { late: mock('late', gate) }, 1), { prepare });
  await pidIn(gate);
  assert.equal((await toolNames(client)).length, 4);

  rmSync(gate);
  await until(() => changes === 1);
  assert.ok((await toolNames(client)).includes('crash'));
  assert.match((await client.listTools()).tools[4].description, /server "late":\s+Be late/);
  await assert.rejects(client.call('crash'), /late/);
  await until(() => changes === 2);
  assert.equal((await toolNames(client)).length, 4);
  await assert.rejects(client.call('mirror'), /"late" has stopped/);
});

for (const [clientEra, open] of Object.entries({ session: connect, stateless: connectStateless })) {
  for (const kind of ['both', 'stateless']) {
    test(`list changes, progress and cancellation get through: ${clientEra} client, ${kind} server`, async (t) => {
      const box = sandbox(t);
      const client = await open(box, gateway(box, { sdk: mock(kind) }));
      const isStateless = clientEra === 'stateless';
      let changes = 0;
      const change = isStateless ? 'notifications/tools/list_changed' : types.ToolListChangedNotificationSchema;
      client.setNotificationHandler(change, () => changes++);
      if (isStateless) await client.listen({ toolsListChanged: true });

      const wait = (options) => client.callTool({ name: 'wait' }, ...(isStateless ? [] : [undefined]), options);
      await assert.rejects(cancelOnProgress(wait), /enough/);
      await until(async () => textOf(await client.call('cancellations')) === '1');
      await client.call('grow');
      await until(() => changes);
      assert.ok((await toolNames(client)).includes('grown'));
      assert.equal((await client.readResource({ uri: 'note://%C3%A9' })).contents[0].text, 'a note');
    });
  }
}

test('servers can ask a client with a session for roots and samples, and send it updates', async (t) => {
  const box = sandbox(t);
  const updated = [];
  const prepare = (client) => {
    client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: pathToFileURL(box.work).href }] }));
    const sample = { role: 'assistant', model: 'test', content: { type: 'text', text: 'sampled' } };
    client.setRequestHandler(types.CreateMessageRequestSchema, () => sample);
    client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, (note) => updated.push(note.params.uri));
  };
  const command = gateway(box, { files: real('filesystem'), everything: real('everything') });
  const client = await connect(box, command, { capabilities: { roots: {}, sampling: {} }, prepare });

  await until(async () => textOf(await client.call('list_allowed_directories')).includes(box.work));
  assert.match(textOf(await client.call('trigger-sampling-request', { prompt: 'hi' })), /sampled/);
  const uri = 'demo://resource/dynamic/text/1';
  await client.subscribeResource({ uri });
  await client.call('toggle-subscriber-updates');
  await until(() => updated.includes(uri));
});

test('a stateless client is asked through input_required, whatever the server speaks', async (t) => {
  const box = sandbox(t);
  const updated = [];
  const prepare = (client) => {
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { name: 'Ada' } }));
    client.setNotificationHandler('notifications/resources/updated', (note) => updated.push(note.params.uri));
  };
  const command = gateway(box, { everything: real('everything'), sdk: mock('stateless') });
  const client = await connectStateless(box, command, { capabilities: { elicitation: {} }, prepare });

  assert.equal(textOf(await client.call('greet')), 'hello Ada');
  const answers = await Promise.all([1, 2, 3].map(() => client.call('trigger-elicitation-request')));
  for (const answer of answers) assert.match(textOf(answer), /Ada/);
  const uri = 'demo://resource/dynamic/text/1';
  await client.listen({ resourceSubscriptions: [uri] });
  await client.call('toggle-subscriber-updates');
  await until(() => updated.includes(uri));
});

test('the data folder’s downstream.json takes `url` entries of both eras, as people save it', async (t) => {
  const box = sandbox(t);
  const [old, stateless, guarded] = [
    await everythingOverHttp(box),
    await statelessOverHttp(box, { legacy: 'reject' }),
    await mockRemote(box),
  ];
  const servers = [
    `"old": {"type": "http", "url": "${old.url}"}`,
    `"new": {"url": "${stateless.url}"}`,
    `"guarded": {"url": "${guarded.url}", "headers": {"X-Key": "\${KEY}"}}`,
  ];
  mkdirSync(box.data, { recursive: true });
  writeFileSync(
    join(box.data, 'downstream.json'),
    `\ufeff// Mine\r\n{"mcpServers": {\r\n\t${servers.join(',\r\n\t')},\r\n}}`,
  );
  const client = await connect(box, [...LAUNCHER, 'serve', '--wait', '60'], { env: { KEY: 'from-the-environment' } });

  assert.equal(textOf(await client.call('echo', { message: 'far' })), 'Echo: far');
  assert.equal(textOf(await client.call('locate', { region: 'eu' })), 'in eu');
  await client.close();
  await until(() => guarded.seen.at(-1).method === 'DELETE');
  assert.ok(guarded.seen.every((request) => request.headers['x-key'] === 'from-the-environment'));
});

test('a broken downstream.json is explained, and only a named one stops the server', async (t) => {
  const box = sandbox(t, {});
  const file = join(box.data, 'downstream.json');
  writeFileSync(file, '{"mcpServers": {');
  const client = await connect(box, [...LAUNCHER, 'serve']);
  assert.equal((await toolNames(client)).length, 4);
  await until(() => /downstream\.json cannot be read.*line 1/.test(client.stderr));
  const { code, stderr } = await box.run(['serve', '--downstream', file]);
  assert.equal(code, 1);
  assert.match(stderr, /downstream\.json cannot be read/);
});

test('a list that includes ShadowShield itself does not start itself again', async (t) => {
  const box = sandbox(t);
  const self = entry([EXECUTABLE, 'serve', '--downstream', join(box.work, 'downstream.json')]);
  const client = await connect(box, gateway(box, { self, plain: mock('plain') }));
  assert.equal((await toolNames(client)).filter((name) => name.endsWith('mirror')).length, 1);
});

for (const ending of ['closed input', 'SIGTERM', 'SIGINT']) {
  test(`children end with the server: ${ending}`, { skip: process.platform === 'win32' }, async (t) => {
    const box = sandbox(t);
    const files = ['hung', 'plain'].map((name) => join(box.work, name));
    const [, , ...args] = gateway(box, { hung: mock('hung', files[0]), plain: mock('plain', files[1]) });
    const client = await connect(box, [EXECUTABLE, ...args]);
    const pids = await Promise.all(files.map(pidIn));
    box.defer(() => pids.filter(isRunning).forEach((pid) => process.kill(pid, 'SIGKILL')));
    const server = client.transport.pid;
    if (ending === 'closed input') client.transport._process.stdin.end();
    else process.kill(server, ending);
    await until(() => ![server, ...pids].some(isRunning));
  });
}

test('a subscription that a server ends is opened again', async (t) => {
  const box = sandbox(t);
  const client = await connect(box, gateway(box, { restless: mock('restless') }));
  let changes = 0;
  client.setNotificationHandler(types.ToolListChangedNotificationSchema, () => void changes++);
  await client.listTools();
  assert.equal(await until(() => changes), 1);
});

test('an answer that its cancellation crossed is never referred to', async (t) => {
  const box = sandbox(t);
  const client = start(box, gateway(box, { scripted: entry(SCRIPTED) }));
  const clientInfo = { name: 'cursor', version: '1' };
  await client.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  const first = await client.call('records', { count: 40 });
  const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 2 } };
  client.child.stdin.write(`${JSON.stringify(cancel)}\n`);
  assert.equal(await client.call('records', { count: 40 }), first);
  assert.match(await client.call('records', { count: 40 }), /^\[shadowshield: /);
});

for (const [era, open] of Object.entries({ session: connect, stateless: connectStateless })) {
  test(`${era}: the client is told the servers’ instructions, once`, async (t) => {
    const box = sandbox(t);
    const client = await open(box, gateway(box, { first: mock('plain'), second: mock('plain'), third: mock('large') }));
    const told = ['first', 'second'].map((name) => `Instructions of the server "${name}":\n\nBe plain.`);
    assert.equal(client.getInstructions(), told.join('\n\n'));
    assert.doesNotMatch(JSON.stringify(await client.listTools()), /Be plain/);
  });
}

const statelessMeta = (capabilities) => ({
  'io.modelcontextprotocol/protocolVersion': STATELESS,
  'io.modelcontextprotocol/clientCapabilities': capabilities,
});

test('a client that probes and then opens a session is served in that session', async (t) => {
  const box = sandbox(t);
  const client = start(box, gateway(box, { plain: mock('plain') }));
  await client.request('server/discover', { _meta: statelessMeta({}) });
  const clientInfo = { name: 'test', version: '1' };
  await client.request('initialize', { protocolVersion: '2025-11-25', capabilities: {}, clientInfo });
  const result = await client.request('tools/call', {
    name: 'mirror',
    _meta: { 'codex/sandbox-state-meta': {}, a: 1 },
  });
  assert.deepEqual([result.resultType, result.request.params._meta], [undefined, { a: 1 }]);
});

test('a task of a real server runs to its end, with a question on the way, and can be listed and cancelled', async (t) => {
  const box = sandbox(t);
  const related = [];
  const prepare = (client) =>
    client.setRequestHandler(types.ElicitRequestSchema, ({ params }) => {
      related.push(params._meta[types.RELATED_TASK_META_KEY].taskId);
      return { action: 'accept', content: { interpretation: 'snake' } };
    });
  const command = gateway(box, { plain: mock('plain'), everything: real('everything') });
  const client = await connect(box, command, { capabilities: { elicitation: {} }, prepare });
  await until(async () => (await toolNames(client)).includes('simulate-research-query'));
  const { tasks } = client.experimental;
  const params = { name: 'simulate-research-query', arguments: { topic: 'python', ambiguous: true } };
  const create = () => client.request({ method: 'tools/call', params }, types.CreateTaskResultSchema, { task: {} });

  const ids = [(await create()).task.taskId, (await create()).task.taskId];
  assert.deepEqual(
    (await tasks.listTasks()).tasks.map((task) => task.taskId),
    ids,
  );
  await tasks.cancelTask(ids[1]);
  const { taskId, status } = await tasks.getTask(ids[1]);
  assert.deepEqual([taskId, status], [ids[1], 'cancelled']);
  assert.match(textOf(await tasks.getTaskResult(ids[0], types.CallToolResultSchema)), /snake/);
  assert.deepEqual(related, [ids[0]]);
  await assert.rejects(tasks.getTask('unknown'), { code: -32602 });
});

test('stateless servers’ tasks stay apart though their ids are the same', async (t) => {
  const box = sandbox(t);
  const client = start(box, gateway(box, { a: mock('tasks', 'a'), b: mock('tasks', 'b') }));
  const _meta = statelessMeta({ extensions: { 'io.modelcontextprotocol/tasks': {} } });
  for (const server of ['a', 'b']) {
    const { taskId } = await client.request('tools/call', { name: `${server}__work`, _meta });
    const task = await client.request('tasks/get', { taskId, _meta });
    assert.deepEqual([task.taskId, task.statusMessage], [taskId, `1 of ${server}`]);
  }
});
