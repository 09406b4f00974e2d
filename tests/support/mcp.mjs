// The official SDK client, and the real servers that it is pointed at.
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { LAUNCHER, ROOT } from './sandbox.mjs';

export const realServer = (name, ...args) => [
  process.execPath,
  join(ROOT, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`),
  ...args,
];

export const proxied = (command, ...flags) => [...LAUNCHER, 'proxy', ...flags, '--', ...command];

/** A connected client that closes with the sandbox. `prepare` can set request handlers first. */
export async function connect(box, [command, ...args], { name = 'cursor', capabilities, env, prepare } = {}) {
  const client = new Client({ name, version: '1' }, { capabilities });
  const transport = new StdioClientTransport({
    command,
    args,
    cwd: box.work,
    env: { ...box.env, ...env },
    stderr: 'pipe',
  });
  client.stderr = '';
  transport.stderr.on('data', (chunk) => (client.stderr += chunk));
  client.call = (tool, input = {}, _meta) => client.callTool({ name: tool, arguments: input, _meta });
  prepare?.(client);
  box.defer(() => client.close());
  await client.connect(transport);
  return client;
}

export const textOf = (result) => result.content.flatMap((block) => block.text ?? []).join('\n');
export const handleIn = (text) => text.match(/ss:[0-9a-f]{12}/g)?.at(-1);

/** Counted by a tokenizer that the product does not use. */
export const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
