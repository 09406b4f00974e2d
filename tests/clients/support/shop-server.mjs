// An MCP server, run as a program, whose results have the shapes that clients treat differently.
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
import { orders, serviceLog } from './samples.mjs';

const server = new McpServer({ name: 'shop', version: '1' });
const tool = (name, description, answer, outputSchema) =>
  server.registerTool(
    name,
    { description, inputSchema: { count: z.number() }, outputSchema, annotations: { readOnlyHint: true } },
    ({ count }) => answer(count),
  );
const text = (text) => ({ content: [{ type: 'text', text }] });
const twice = (value) => ({ ...text(JSON.stringify(value, null, 2)), structuredContent: value });

tool('orders', 'Lists orders.', (count) => text(JSON.stringify({ orders: orders(count) }, null, 2)));
tool('orders_twice', 'Lists orders, as text and structured.', (count) => twice({ orders: orders(count) }));
tool('orders_typed', 'Lists orders, with a schema.', (count) => twice({ orders: orders(count) }), {
  orders: z.array(z.looseObject({ id: z.number() })),
});
tool('log', 'Shows the service log.', (count) => text(serviceLog(count)));

await server.connect(new StdioServerTransport());
