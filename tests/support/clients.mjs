// Client config files in a sandbox's HOME.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const entry = ([command, ...args], rest) => ({ command, args, ...rest });

/** A server with `count` tools, each of about 100 tokens. */
export function serverWithTools(count) {
  const source = `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method, params } = JSON.parse(line);
    const description = 'Looks up a record by its number, and gives every field of it. '.repeat(6);
    const tools = Array.from({ length: ${count} }, (_, n) => ({ name: 'get_' + n, description, inputSchema: { type: 'object' } }));
    const hello = { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'many', version: '1' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: method === 'initialize' ? hello : { tools } }));
  }); console.log('Listening');`;
  return [process.execPath, '-e', source];
}

/** What Claude Code gives its hooks after a passing `cargo test`, and that command's output. */
export function afterTestRun(box) {
  const passes = Array.from({ length: 80 }, (_, index) => `test cart::case_${index} ... ok\n`).join('');
  const stdout = `running 80 tests\n${passes}\ntest result: ok. 80 passed; 0 failed; 0 ignored\n`;
  const call = { hook_event_name: 'PostToolUse', session_id: 's', tool_use_id: 't', cwd: box.work, tool_name: 'Bash' };
  const event = { ...call, tool_input: { command: 'cargo test' }, tool_response: { stdout, stderr: '' } };
  return { input: JSON.stringify(event), stdout };
}

/** Writes a file under HOME: text as it is, anything else as JSON. */
export function homeFile(box, name, content) {
  const path = join(box.home, name);
  const original = typeof content === 'string' ? content : `${JSON.stringify(content, null, 2)}\n`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, original);
  const text = () => readFileSync(path, 'utf8');
  const json = () => JSON.parse(text());
  const commandOf = (server) => [json().mcpServers[server].command, ...json().mcpServers[server].args];
  return { path, original, text, json, commandOf };
}

/** Keeps the commands away from the machine's own policy files and keychain, and from the network. */
export function setup(box, options) {
  Object.assign(box.env, { SHADOWSHIELD_SYSTEM_ROOT: box.root, SHADOWSHIELD_KEYCHAIN: 'off' });
  return {
    install: (...flags) => box.run(['install', '--no-model', ...flags], options),
    uninstall: (...flags) => box.run(['uninstall', ...flags], options),
    doctor: (...flags) => box.run(['doctor', ...flags], options),
  };
}
