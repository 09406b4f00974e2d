// `install` and `uninstall` as a user runs them. File layouts and platforms are covered in crates/install.
import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, join, normalize } from 'node:path';
import { test } from 'node:test';
import { afterTestRun, entry, homeFile, serverWithTools, setup } from './support/clients.mjs';
import { listen, mockRemote } from './support/http.mjs';
import { connect, realServer, textOf } from './support/mcp.mjs';
import { records } from './support/samples.mjs';
import { EXECUTABLE, ROOT, sandbox } from './support/sandbox.mjs';
import { claudeCode } from './support/transcripts.mjs';

const everything = { mcpServers: { all: entry(realServer('everything'), { env: { TOKEN: 'hunter2-secret' } }) } };

test('a wrapped server and the own server answer, and uninstall leaves no trace', async (t) => {
  const box = sandbox(t);
  const data = (box.env.SHADOWSHIELD_HOME = join(box.home, 'chosen'));
  const { install, uninstall } = setup(box);
  const cursor = homeFile(box, '.cursor/mcp.json', everything);
  const claude = homeFile(box, '.claude.json', { numStartups: 3 });
  const codex = homeFile(box, '.codex/config.toml', '[mcp_servers.a]\r\ncommand = "a"');
  const before = readdirSync(box.home, { recursive: true }).sort();

  const first = await install();
  assert.equal(first.code, 0, first.stderr);
  assert.match(first.stdout, /wrapped +all\n[^]*restart Claude Code, Cursor, Codex\.\n.*audit[^]*optimize/);
  const wrapped = await connect(box, cursor.commandOf('all'), { env: { SHADOWSHIELD_HOME: '' } });
  assert.equal(textOf(await wrapped.call('echo', { message: 'hi' })), 'Echo: hi');
  const own = await connect(box, claude.commandOf('shadowshield'));
  assert.ok((await own.listTools()).tools.some((tool) => tool.name === 'shadowshield_expand'));
  await Promise.all([wrapped.close(), own.close()]);

  const backups = readdirSync(join(data, 'backups'));
  assert.match((await install()).stdout, /Nothing to change/);
  assert.deepEqual(readdirSync(join(data, 'backups')), backups);

  assert.match((await uninstall()).stdout, /unwrapped +all[^]*The data stays/);
  for (const file of [cursor, claude, codex]) assert.equal(file.text(), file.original);
  assert.equal((await uninstall('--purge')).code, 0);
  assert.deepEqual(readdirSync(box.home, { recursive: true }).sort(), before);
});

test('the copy is upgraded while an older one serves', async (t) => {
  const box = sandbox(t);
  const cursor = homeFile(box, '.cursor/mcp.json', everything);
  const older = join(box.work, basename(EXECUTABLE));
  copyFileSync(EXECUTABLE, older);
  appendFileSync(older, 'older');
  await setup(box, { program: [older] }).install();
  const client = await connect(box, cursor.commandOf('all'));
  assert.match((await setup(box).install()).stdout, /Copied version[^]*new copy/);
  assert.ok(readFileSync(cursor.commandOf('all')[0]).equals(readFileSync(EXECUTABLE)));
  assert.equal(textOf(await client.call('echo', { message: 'still' })), 'Echo: still');
});

test("each client's hook starts without a shell, from a folder with awkward characters", async (t) => {
  const box = sandbox(t);
  const data = (box.env.SHADOWSHIELD_HOME = join(box.home, "Zoë's $& $(touch oops) data"));
  const { install, uninstall } = setup(box);
  const settings = homeFile(box, '.claude/settings.json', { model: 'x' });
  for (const name of ['.copilot/mcp-config.json', '.config/opencode/opencode.jsonc']) homeFile(box, name, {});
  const before = readdirSync(box.home, { recursive: true }).sort();
  await install();

  const { PreToolUse, SessionStart } = settings.json().hooks;
  for (const tool of ['mcp__github__create_issue', 'Bash', 'PowerShell'])
    assert.match(tool, RegExp(PreToolUse[0].matcher));
  const { command, args } = SessionStart[0].hooks[0];
  assert.equal(command, join(data, 'bin', basename(EXECUTABLE)));
  const input = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's', source: 'startup' });
  assert.deepEqual(await box.run(args, { program: [command], input }), { code: 0, stdout: '', stderr: '' });

  const read = (name) => readFileSync(join(box.home, name), 'utf8');
  const [copilot] = JSON.parse(read('.copilot/hooks/shadowshield.json')).hooks.postToolUse;
  assert.deepEqual([copilot.exec, ...copilot.args], [command, 'hook', 'copilot']);
  assert.ok(read('.config/opencode/plugins/shadowshield.js').includes(JSON.stringify([command, 'hook', 'opencode'])));
  await uninstall('--purge');
  assert.deepEqual(readdirSync(box.home, { recursive: true }).sort(), before);
});

test('--purge leaves and names what ShadowShield did not make', async (t) => {
  const box = sandbox(t);
  const { install, uninstall } = setup(box);
  homeFile(box, '.cursor/mcp.json', {});
  await install();
  await box.run(['compress'], { input: records(200) });
  const { input } = afterTestRun(box);
  const transcript = box.write('session.jsonl', claudeCode().prompt('Go').done());
  const compaction = JSON.stringify({ ...JSON.parse(input), hook_event_name: 'PreCompact' });
  for (const event of [input, compaction]) await box.run(['hook'], { input: event });
  for (const command of [['stats'], ['audit', transcript], ['pause', '--server', 'some server'], ['pause']]) {
    assert.equal((await box.run(command)).code, 0, command[0]);
  }
  const theirs = ['bin/my-tool', 'config.json', 'ledger-2025.csv'];
  for (const name of theirs) homeFile(box, `.shadowshield/${name}`, { mine: true });
  assert.match((await uninstall('--purge')).stdout, /stays: bin, config.json, ledger-2025.csv\n/);
  assert.deepEqual(readdirSync(box.data, { recursive: true }).sort(), ['bin', ...theirs.map(normalize)]);
});

test('it ends with the coverage, the step for each other server, and the lists that want lazy', async (t) => {
  const box = sandbox(t);
  const { install, doctor } = setup(box);
  const [big, small] = [80, 10].map((count) => entry(serverWithTools(count)));
  const hosted = { type: 'http', url: 'http://127.0.0.1:9/mcp' };
  homeFile(box, '.claude.json', { mcpServers: { big, hosted } });
  const odd = { command: 'npx server' };
  homeFile(box, '.gemini/settings.json', { mcpServers: { big, small, hosted, odd, off: { ...odd, disabled: true } } });
  box.write('.cursor/mcp.json', JSON.stringify({ mcpServers: { team: small } }));
  for (const { stdout } of [await install(), await doctor()]) {
    const [total, , remote, spaces, team, end] = stdout.slice(stdout.indexOf('Coverage')).split('\n');
    assert.equal(total, 'Coverage: 4 of 7 servers; 3 through a proxy, 1 through hooks.');
    assert.equal(remote, '  hosted in Gemini CLI: shadowshield-mcp install --remote');
    assert.match(spaces, /odd in Gemini CLI: .*move the arguments/);
    assert.match(team, /team in Cursor: shadowshield-mcp install --project .*work/);
    assert.equal(end, '');
    assert.equal(stdout.match(/"lazy"/g).length, 1);
    assert.match(
      stdout,
      /Gemini CLI: the 8\d tools of big can cost \d{4} tokens.*\n +\{"servers":\{"big":\{"lazy":true/,
    );
  }
});

test('a file that does not parse stays, and the other clients are still done', async (t) => {
  const box = sandbox(t);
  const { install, uninstall } = setup(box);
  const claude = homeFile(box, '.claude.json', '{\n  "mcpServers": {,\n}');
  const cursor = homeFile(box, '.cursor/mcp.json', everything);
  const { code, stderr } = await install();
  assert.equal(code, 1);
  assert.ok(stderr.includes(`${claude.path} was left untouched: line 2: `), stderr);
  assert.equal(claude.text(), claude.original);
  assert.ok(!existsSync(join(box.home, '.claude')), 'hooks need the own server');
  assert.equal(cursor.commandOf('all')[1], 'proxy');

  const wrapped = cursor.text();
  homeFile(box, '.cursor/mcp.json', `${wrapped}}`);
  assert.match((await uninstall('--purge')).stderr, /mcp\.json was left untouched[^]*was not deleted/);
  homeFile(box, '.cursor/mcp.json', wrapped);
  assert.equal((await uninstall('--purge')).code, 0, 'a broken file without ShadowShield in it is no obstacle');
  assert.equal(cursor.text(), cursor.original);
});

test('--remote wraps an entry whose header then reaches the server', async (t) => {
  const box = sandbox(t);
  const { install, uninstall } = setup(box);
  const remote = await mockRemote(box);
  const api = { type: 'http', url: remote.url, headers: { Authorization: 'Bearer abc' } };
  const cursor = homeFile(box, '.cursor/mcp.json', { mcpServers: { api } });
  assert.match((await install()).stdout, /left +api: remote; --remote wraps it/);
  await install('--remote');
  assert.doesNotMatch(cursor.commandOf('api').join(' '), /Bearer/);
  const client = await connect(box, cursor.commandOf('api'), { env: cursor.json().mcpServers.api.env });
  assert.equal(textOf(await client.call('any')), 'session-2', 'install opened the first');
  assert.equal(remote.sent('tools/call')[0].headers.authorization, 'Bearer abc');
  await uninstall();
  assert.equal(cursor.text(), cursor.original);
});

test('--remote leaves an entry that refuses the proxy, and says why without its key', async (t) => {
  const box = sandbox(t);
  const { url } = await listen(box, (request, response) =>
    response.writeHead(403).end(`no ${request.headers['x-key']}`),
  );
  const servers = {
    api: { url, headers: { 'X-Key': 'hunter2-secret' } },
    asks: { url, headers: { A: '${input:key}' } },
  };
  const cursor = homeFile(box, '.cursor/mcp.json', { mcpServers: servers });
  const { code, stdout, stderr } = await setup(box).install('--remote');
  assert.equal(code, 0);
  assert.match(stdout, /left +api: .*403.*\n +left +asks: .*\$\{input:key\} is not set/);
  assert.doesNotMatch(stdout + stderr, /hunter2/);
  const { shadowshield: _own, ...rest } = cursor.json().mcpServers;
  assert.deepEqual(rest, servers);
});

test('--dry-run shows a masked diff and writes nothing', async (t) => {
  const box = sandbox(t);
  const cursor = homeFile(box, '.cursor/mcp.json', everything);
  const { stdout } = await setup(box).install('--dry-run');
  assert.match(stdout, /^\+ +"proxy", "--name", "all", "--"/m);
  assert.doesNotMatch(stdout, /hunter2/);
  assert.equal(cursor.text(), cursor.original);
  assert.ok(!existsSync(box.data));
});

test('flags narrow what is done, also through bin/install.js', async (t) => {
  const box = sandbox(t);
  const { install } = setup(box);
  const [claude, cursor] = ['.claude.json', '.cursor/mcp.json'].map((name) => homeFile(box, name, everything));
  const flags = ['--client', 'claude-code', '--no-wrap', '--no-hooks', '--no-model'];
  await box.run(flags, { program: [process.execPath, join(ROOT, 'bin/install.js')] });
  assert.deepEqual(claude.json().mcpServers.all, everything.mcpServers.all);
  assert.equal(claude.commandOf('shadowshield')[1], 'serve');
  assert.ok(!existsSync(join(box.home, '.claude')));
  assert.equal(cursor.text(), cursor.original);
  assert.match((await install('--client', 'nope')).stderr, /possible values: claude-desktop/);
});

test('a project file changes only when named, and uninstall remembers it', async (t) => {
  const box = sandbox(t);
  const { install, uninstall } = setup(box);
  const original = '{"mcpServers": {"a": {"command": "a"}}}';
  const shared = box.write('.mcp.json', original);
  assert.match((await install()).stdout, /a team may share this file/);
  assert.equal(readFileSync(shared, 'utf8'), original);
  await install('--project', '.');
  assert.equal(JSON.parse(readFileSync(shared, 'utf8')).mcpServers.a.command, 'npx');
  await uninstall();
  assert.equal(readFileSync(shared, 'utf8'), original);
  assert.match((await install('--project', 'nowhere')).stderr, /nowhere is not a folder/);
});

test('with no client it says where it looked, and its entry works', async (t) => {
  const box = sandbox(t);
  const { stdout } = await setup(box).install();
  assert.match(stdout, /No client found[^]*\.cursor.mcp\.json/);
  const { command, args } = JSON.parse(/^\{[^]*^\}/m.exec(stdout)[0]).mcpServers.shadowshield;
  assert.ok((await (await connect(box, [command, ...args])).listTools()).tools.length > 0);
});

test('a model that cannot be fetched is a notice', async (t) => {
  const box = sandbox(t);
  box.configure({ optimize: { modelFolder: join(box.work, 'none') } });
  setup(box);
  homeFile(box, '.cursor/mcp.json', {});
  const { code, stdout } = await box.run(['install']);
  assert.equal(code, 0);
  assert.match(stdout, /model is not ready/);
});
