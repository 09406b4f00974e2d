// Client config files in a sandbox's HOME.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export const entry = ([command, ...args], rest) => ({ command, args, ...rest });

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

/** Keeps the commands away from the machine's own policy files, and from the network. */
export function setup(box, options) {
  box.env.SHADOWSHIELD_SYSTEM_ROOT = box.root;
  return {
    install: (...flags) => box.run(['install', '--no-model', ...flags], options),
    uninstall: (...flags) => box.run(['uninstall', ...flags], options),
    doctor: (...flags) => box.run(['doctor', ...flags], options),
  };
}
