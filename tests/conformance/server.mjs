// The server that the suite's scenarios describe, and Streamable HTTP on loopback in front of any server.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { ResultSchema } from '@modelcontextprotocol/sdk/types.js';

/** `open(transport)` connects each new session to its server. */
export async function overHttp(box, open) {
  const sessions = new Map();
  const app = createMcpExpressApp().all('/mcp', async (request, response) => {
    const id = request.headers['mcp-session-id'];
    let transport = sessions.get(id);
    if (id && !transport) return response.sendStatus(404);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (issued) => sessions.set(issued, transport),
        eventStore: new InMemoryEventStore(),
        retryInterval: 200,
      });
      await open(transport);
    }
    await transport.handleRequest(request, response, request.body);
  });
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  box.defer(async () => {
    await Promise.all([...sessions.values()].map((transport) => transport.close()));
    server.close().closeAllConnections();
  });
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

const text = (words) => ({ type: 'text', text: words });
const image = { type: 'image', mimeType: 'image/png', data: btoa('\x89PNG') };
const resource = (uri) => ({ type: 'resource', resource: { uri, mimeType: 'text/plain', text: 'Embedded.' } });
const described = (name) => ({ name, description: name.replaceAll('_', ' ') });

async function inSteps(context, method, paramsAt) {
  for (const step of [0, 50, 100])
    await context.sendNotification({ method, params: paramsAt(step) }).then(() => sleep(50));
  return [text('Done.')];
}

/** Sent on the session's own stream, as the SDK's `createMessage` does, so it is lost unless that is open. */
const ask = async (server, method, params) => [
  text(JSON.stringify(await server.request({ method, params }, ResultSchema))),
];
const elicit = (server, properties) =>
  ask(server, 'elicitation/create', { message: 'Fill this in.', requestedSchema: { type: 'object', properties } });

const choices = ['a', 'b'];
const titled = choices.map((choice) => ({ const: choice, title: choice.toUpperCase() }));

const TOOLS = {
  test_simple_text: () => [text('Some text.')],
  test_image_content: () => [image],
  test_audio_content: () => [{ type: 'audio', mimeType: 'audio/wav', data: btoa('RIFF') }],
  test_embedded_resource: () => [resource('test://embedded-resource')],
  test_multiple_content_types: () => [text('Several kinds.'), image, resource('test://mixed-content-resource')],
  test_error_handling: () => [text('This went wrong.')],
  json_schema_2020_12_tool: () => [],
  test_tool_with_logging: (_, context) =>
    inSteps(context, 'notifications/message', (data) => ({ level: 'info', data })),
  test_tool_with_progress: (_, context) =>
    inSteps(context, 'notifications/progress', (progress) => ({ ...context._meta, progress, total: 100 })),
  async test_reconnection(_, context) {
    context.closeSSEStream?.();
    return sleep(100, [text('Resumed.')]);
  },
  test_sampling: (server) =>
    ask(server, 'sampling/createMessage', { messages: [{ role: 'user', content: text('Hello') }], maxTokens: 100 }),
  test_elicitation: (server) => elicit(server, { username: { type: 'string' }, email: { type: 'string' } }),
  test_elicitation_sep1034_defaults: (server) =>
    elicit(server, {
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  test_elicitation_sep1330_enums: (server) =>
    elicit(server, {
      untitledSingle: { type: 'string', enum: choices },
      titledSingle: { type: 'string', oneOf: titled },
      legacyEnum: { type: 'string', enum: choices, enumNames: ['A', 'B'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: choices } },
      titledMulti: { type: 'array', items: { anyOf: titled } },
    }),
};

const SCHEMA_2020_12 = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  $defs: { address: { type: 'object', properties: { city: { type: 'string' } } } },
  properties: { address: { $ref: '#/$defs/address' } },
  additionalProperties: false,
};

const PROMPTS = {
  test_simple_prompt: () => [text('A prompt.')],
  test_prompt_with_arguments: ({ arg1, arg2 }) => [text(`${arg1} and ${arg2}`)],
  test_prompt_with_embedded_resource: ({ resourceUri }) => [resource(resourceUri)],
  test_prompt_with_image: () => [image, text('What is this?')],
};

export function scenarioServer() {
  const capabilities = { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {}, logging: {} };
  const server = new Server({ name: 'scenarios', version: '1' }, { capabilities });
  const tool = (name) => ({
    ...described(name),
    inputSchema: name.startsWith('json') ? SCHEMA_2020_12 : { type: 'object' },
  });
  const listed = (name) => ({ ...described(name), uri: `test://${name}` });
  const methods = {
    'tools/list': () => ({ tools: Object.keys(TOOLS).map(tool) }),
    'tools/call': async ({ name }, context) => ({
      content: await TOOLS[name](server, context),
      isError: name === 'test_error_handling',
    }),
    'prompts/list': () => ({ prompts: Object.keys(PROMPTS).map(described) }),
    'prompts/get': (params) => ({
      messages: PROMPTS[params.name](params.arguments).map((content) => ({ role: 'user', content })),
    }),
    'resources/list': () => ({ resources: ['static-text', 'static-binary', 'watched-resource'].map(listed) }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ name: 'data', uriTemplate: 'test://template/{id}/data' }],
    }),
    'resources/read': ({ uri }) => ({
      contents: [
        uri.endsWith('binary')
          ? { uri, mimeType: 'image/png', blob: image.data }
          : { uri, mimeType: 'text/plain', text: uri },
      ],
    }),
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'completion/complete': () => ({ completion: { values: [] } }),
  };
  server.fallbackRequestHandler = async ({ method, params }, context) => methods[method](params, context);
  return server;
}
