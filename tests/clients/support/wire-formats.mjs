// The four model APIs that the clients speak. Each reads a request into one shape, and writes a reply.
//
// A request becomes { prompts, tools, results }: the user's texts, the tool definitions, and the text of each tool result.
// A reply is { calls, text, inputTokens }, where a call is { id, name, input }, or { id, name, source } for a script.

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).flatMap((part) => part.text ?? []).join('\n');

function stream(response, events) {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    if (event.type) response.write(`event: ${event.type}\n`);
    response.write(`data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`);
  }
  response.end();
}

const send = (response, body) =>
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(body));

const anthropic = {
  route: /\/v1\/messages$/,
  read({ messages, tools = [] }) {
    const blocks = messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? [{ text: content }] : content));
    return {
      prompts: blocks.flatMap((block) => block.text ?? []),
      tools,
      results: blocks.filter((block) => block.tool_use_id).map((block) => textOf(block.content)),
    };
  },
  write(response, { calls, text, inputTokens }, { model }, id) {
    const usage = { input_tokens: inputTokens, output_tokens: 1 };
    const blocks = calls.map(({ id, name, input }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(input) },
    ]);
    if (text) {
      blocks.unshift([
        { type: 'text', text: '' },
        { type: 'text_delta', text },
      ]);
    }
    stream(response, [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model, content: [], usage } },
      ...blocks.flatMap(([block, delta], index) => [
        { type: 'content_block_start', index, content_block: block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason: calls.length ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ]);
  },
};

const openAiResponses = {
  route: /\/responses$/,
  read: ({ input, tools = [] }) => ({
    prompts: input.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
    tools: [...tools, ...input.flatMap((item) => item.tools ?? [])],
    results: input.filter(({ type }) => type?.endsWith('_call_output')).map(({ output }) => textOf(output)),
  }),
  write(response, { calls, text, inputTokens }, _, id) {
    const usage = { input_tokens: inputTokens, output_tokens: 1, total_tokens: inputTokens + 1 };
    const items = calls.map(({ id, name, namespace, input, source }) =>
      source
        ? { type: 'custom_tool_call', call_id: id, name, namespace, input: source }
        : { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(input) },
    );
    if (text) items.unshift({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
    stream(response, [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ]);
  },
};

const openAiChat = {
  route: /\/chat\/completions$/,
  read: ({ messages, tools = [] }) => ({
    prompts: messages.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
    tools,
    results: messages.filter(({ role }) => role === 'tool').map(({ content }) => textOf(content)),
  }),
  write(response, { calls, text, inputTokens }, { model, stream: streams }, id) {
    const toolCalls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: 'assistant', content: text, ...(calls.length && { tool_calls: toolCalls }) };
    const ending = { index: 0, finish_reason: calls.length ? 'tool_calls' : 'stop' };
    const usage = { prompt_tokens: inputTokens, completion_tokens: 1, total_tokens: inputTokens + 1 };
    const head = { id, created: 1, model, object: streams ? 'chat.completion.chunk' : 'chat.completion' };
    if (!streams) return send(response, { ...head, choices: [{ ...ending, message }], usage });
    stream(response, [
      { ...head, choices: [{ index: 0, delta: message }] },
      { ...head, choices: [{ ...ending, delta: {} }], usage },
      '[DONE]',
    ]);
  },
};

const gemini = {
  route: /:streamGenerateContent$/,
  read({ contents, tools = [] }) {
    const parts = contents.filter(({ role }) => role === 'user').flatMap((content) => content.parts);
    const answers = parts.flatMap((part) => part.functionResponse?.response ?? []);
    return {
      prompts: parts.flatMap((part) => part.text ?? []),
      tools: tools.flatMap((tool) => tool.functionDeclarations ?? []),
      results: answers.map((answer) => answer.output ?? JSON.stringify(answer)),
    };
  },
  write(response, { calls, text, inputTokens }) {
    const usageMetadata = { promptTokenCount: inputTokens, candidatesTokenCount: 1, totalTokenCount: inputTokens + 1 };
    const parts = [
      ...(text ? [{ text }] : []),
      ...calls.map(({ name, input }) => ({ functionCall: { name, args: input } })),
    ];
    stream(response, [{ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }], usageMetadata }]);
  },
};

export const WIRE_FORMATS = [anthropic, openAiResponses, openAiChat, gemini];
