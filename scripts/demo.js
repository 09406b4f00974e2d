'use strict';
// Drives the real filesystem server through the proxy, with a scratch HOME and data folder.
const { mkdtempSync, rmSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { ROOT, installAndBuild } = require('./prepare-checkout.js');

const FOLDER = join(ROOT, 'crates');
const SERVER = [join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js'), FOLDER];
const PROXY = [join(ROOT, 'bin/shadowshield-mcp.js'), 'proxy', '--name', 'filesystem', '--', process.execPath];

/**
 * @param {string[]} args Node's arguments.
 * @param {string} home
 */
async function connect(args, home) {
  const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
  const { StdioClientTransport } = await import('@modelcontextprotocol/sdk/client/stdio.js');
  // Claude Desktop's name. A client of unknown name may be a program, and gets no tables.
  const client = new Client({ name: 'claude-ai', version: '1' });
  const env = { HOME: home, USERPROFILE: home, SHADOWSHIELD_HOME: join(home, 'data') };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  await client.listTools();
  /** @type {(name: string, input: Record<string, string>) => Promise<string>} */
  const call = async (name, input) => {
    const { content } = await client.callTool({ name, arguments: input });
    return /** @type {{ text: string }[]} */ (content).map((block) => block.text).join('\n');
  };
  return { call, close: () => client.close() };
}

/** @param {string} text */
function excerpt(text) {
  const lines = text.split('\n').map((line) => `    ${line.length > 200 ? `${line.slice(0, 200)}…` : line}`);
  return (lines.length > 10 ? [...lines.slice(0, 8), '    …', lines.at(-1)] : lines).join('\n');
}

/** @param {string} home */
async function demonstrate(home) {
  const { countTokens } = require('../bin/addon.js');
  const [direct, shielded] = await Promise.all([connect(SERVER, home), connect([...PROXY, ...SERVER], home)]);
  /** @type {(title: string, tool: string, input: Record<string, string>) => Promise<[string, string]>} */
  const compare = async (title, tool, input) => {
    const [original, sent] = [await direct.call(tool, input), await shielded.call(tool, input)];
    const [before, after] = [countTokens(original), countTokens(sent)];
    const saved = Math.round((100 * (before - after)) / before);
    console.log(`\n${title}: ${before} tokens before, ${after} after (${saved}% saved)\n\n${excerpt(sent)}`);
    return [original, sent];
  };
  try {
    const [tree, shortTree] = await compare('directory_tree', 'directory_tree', { path: FOLDER });
    const file = { path: join(FOLDER, 'core/src/tokens/mod.rs') };
    await compare('read_text_file (files stay exact)', 'read_text_file', file);
    await compare('read_text_file, again', 'read_text_file', file);

    const handle = shortTree.match(/ss:[0-9a-f]{12}/)?.[0] ?? '';
    const retrieved = await shielded.call('shadowshield_expand', { handle });
    if (retrieved !== tree) throw new Error(`The retrieval differs from the original:\n${excerpt(retrieved)}`);
    console.log(`\nshadowshield_expand ${handle}: the original, byte for byte\n\n${excerpt(retrieved)}`);
  } finally {
    await Promise.all([direct.close(), shielded.close()]);
  }
}

installAndBuild();
const home = mkdtempSync(join(tmpdir(), 'shadowshield-demo-'));
void demonstrate(home).finally(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
