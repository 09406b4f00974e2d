// A server, run as a program, whose every tool returns the result in the file that its first argument names.
// With `shield` as the second argument it shields itself.
import { readFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const [file, mode] = process.argv.slice(2);
const server = new Server({ name: 'echo', version: '1' }, { capabilities: { tools: {} } });
const search = { name: 'search', inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } };
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: [search] }));
server.setRequestHandler(CallToolRequestSchema, () => JSON.parse(readFileSync(file, 'utf8')));
const transport = new StdioServerTransport();
await server.connect(mode === 'shield' ? (await import('shadowshield-mcp')).shield(transport) : transport);
