'use strict';
// An MCP server whose one tool answers with the nth text of a JSON file: node server.js TEXTS
const { readFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

/** @type {string[]} */
const texts = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const inputSchema = { type: 'object', properties: { n: { type: 'integer' } } };

/** @type {Record<string, (params: any) => object>} */
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'bench', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'query', inputSchema, annotations: { readOnlyHint: true } }] }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: texts[params.arguments.n] }] }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
});
