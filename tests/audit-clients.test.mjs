// Each client's transcripts: where they are found, and what is read from them.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { tokens } from './support/mcp.mjs';
import { sandbox } from './support/sandbox.mjs';
import { auditOf, claudeCode, jsonLines, orderList, passingTests } from './support/transcripts.mjs';

const timestamp = '2026-03-11T12:00:00Z';
const [LOG, ORDERS] = [passingTests(80), orderList(40)];
const toolsOf = (audit) => Object.fromEntries(audit.byTool.map((row) => [`${row.server}/${row.name}`, row]));

/** A Zstandard frame of one uncompressed block. */
function zstdFrame(text) {
  const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  header.writeUIntLE(Buffer.byteLength(text) * 8 + 1, 6, 3);
  return Buffer.concat([header, Buffer.from(text)]);
}

test('Claude Code: subagents count, and what a fork repeats does not', async (t) => {
  const box = sandbox(t);
  const main = claudeCode().prompt('Go').call('Bash', { command: 'cargo test' }, LOG);
  const folder = '../home/.claude/projects/-work-shop';
  box.write(`${folder}/main.jsonl`, main.done());
  box.write(`${folder}/main/subagents/agent-a.jsonl`, claudeCode({ agentId: 'a', start: 3000 }).done());
  const before = await auditOf(box);
  assert.deepEqual([before.conversations, before.requests, before.usage.output], [2, 3, 300]);
  assert.deepEqual([before.usage.cacheRead, before.usage.cacheWrite], [10_001, 13_101 + tokens(LOG)]);

  box.write(`${folder}/fork.jsonl`, main.prompt('More').done());
  const after = await auditOf(box);
  assert.deepEqual([after.requests, after.usage.output, after.resultTokens], [4, 400, tokens(LOG)]);
});

const codexLine = (type, payload) => ({ timestamp, type, payload });
const codexUsage = (input_tokens, cached_input_tokens, output_tokens) => ({
  input_tokens,
  cached_input_tokens,
  output_tokens,
});
const codexCount = (total, last) =>
  codexLine('event_msg', { type: 'token_count', info: { total_token_usage: total, last_token_usage: last } });
const codexStart = (meta) => [
  codexLine('session_meta', { cwd: '/work/shop', ...meta }),
  codexLine('turn_context', { model: 'gpt-5' }),
];
const codexCall = (call_id, call, output) => [
  codexLine('response_item', { type: 'function_call', call_id, arguments: '{}', ...call }),
  codexLine('response_item', { type: 'function_call_output', call_id, output }),
];

test('Codex: repeated counts are one request, and only MCP results are within reach', async (t) => {
  const box = sandbox(t);
  const results = tokens(LOG) + tokens(ORDERS);
  const [first, second] = [codexUsage(5000, 1000, 50), codexUsage(5050 + results, 5000, 20)];
  const history = [
    ...codexCall('1', { name: 'exec_command' }, LOG),
    ...codexCall('2', { name: 'list', namespace: 'mcp__shop' }, ORDERS),
    codexCount(first, first),
    codexCount(first, first),
    codexLine('response_item', { type: 'message', role: 'assistant', content: [] }),
    codexCount(codexUsage(10_050 + results, 6000, 70), second),
  ];
  const folder = '../home/.codex/sessions/2026/03/11';
  box.write(`${folder}/rollout-a.jsonl`, jsonLines([...codexStart({ id: 'a' }), ...history]));
  box.write(`${folder}/rollout-b.jsonl`, jsonLines([...codexStart({ id: 'b', forked_from_id: 'a' }), ...history]));
  const audit = await auditOf(box);
  assert.deepEqual(audit.usage, { input: 4050 + results, cacheRead: 6000, cacheWrite: 0, output: 70 });
  // The results were written before the first request's count, but were sent only with the second.
  assert.deepEqual([audit.parts.startingContext.tokens, audit.parts.toolResults.tokens], [10_000, results]);
  const tools = toolsOf(audit);
  assert.equal(tools['built-in/exec_command'].wouldSave, 0);
  assert.ok(tools['shop/list'].wouldSave > 0);
});

test('Codex: usage records replace the counts, in a compressed file too', async (t) => {
  const box = sandbox(t);
  const usage = codexUsage(900, 100, 7);
  const record = codexLine('token_usage_record', { response_id: 'r', usage, thread_token_usage: usage });
  const frames = [codexStart({ id: 'a' }), [record, codexCount(usage, usage)]].map((rows) =>
    zstdFrame(jsonLines(rows)),
  );
  box.write('../home/.codex/archived_sessions/rollout-a.jsonl.zst', Buffer.concat(frames));
  assert.deepEqual((await auditOf(box)).usage, { input: 800, cacheRead: 100, cacheWrite: 0, output: 7 });
});

test('Gemini CLI: a message that is written again counts once, and one that is rewound was still paid for', async (t) => {
  const box = sandbox(t);
  const counts = { input: 5000, cached: 1000, output: 40, thoughts: 10, tool: 0 };
  const message = { id: 'm1', timestamp, type: 'gemini', model: 'gemini-2.5-pro' };
  const call = { id: 'c', name: 'mcp_my_shop_list', displayName: 'list (my_shop MCP Server)', args: {} };
  const output = `<untrusted_context>\n${ORDERS}\n</untrusted_context>`;
  const answered = {
    ...message,
    tokens: counts,
    toolCalls: [{ ...call, result: [{ functionResponse: { response: { output } } }] }],
  };
  const head = { sessionId: 's', projectHash: 'h' };
  box.write('../home/.gemini/tmp/shop/.project_root', '/work/shop');
  const rows = [head, message, { ...message, tokens: counts, toolCalls: [call] }, answered, answered];
  box.write('../home/.gemini/tmp/shop/chats/session-1.jsonl', jsonLines([...rows, { $set: {} }, { $rewindTo: 'm1' }]));
  const document = box.write('session-2.json', JSON.stringify({ ...head, messages: [answered] }, null, 2));

  const audit = await auditOf(box);
  assert.deepEqual(audit.usage, { input: 4000, cacheRead: 1000, cacheWrite: 0, output: 50 });
  assert.deepEqual([audit.resultTokens, audit.byProject[0].name], [tokens(output), '/work/shop']);
  assert.ok(toolsOf(audit)['my_shop/list'].wouldSave > tokens(ORDERS) / 2);
  const older = await auditOf(box, document);
  assert.deepEqual([older.usage, older.wouldSave], [audit.usage, audit.wouldSave]);
});

test('Copilot CLI: usage comes from its records, or else from its totals, and is never guessed', async (t) => {
  const box = sandbox(t);
  let id = 0;
  const line = (type, data) => ({ type, data, id: String(id++), timestamp });
  const usageOf = async (...rows) => {
    const start = line('session.start', { selectedModel: 'gpt-5', context: { cwd: '/work/shop' } });
    box.write('../home/.copilot/session-state/s/events.jsonl', jsonLines([start, ...rows]));
    const { usage, withoutInput, parts } = await auditOf(box);
    return [Object.values(usage), withoutInput, parts.toolResults.tokens];
  };
  const answer = () => line('assistant.message', { outputTokens: 30 });
  const turn = [
    answer(),
    line('tool.execution_start', { toolCallId: 'c', toolName: 'bash', arguments: { command: 'cargo test' } }),
    line('tool.execution_complete', { toolCallId: 'c', success: true, result: { content: LOG } }),
    answer(),
  ];
  const usage = { inputTokens: 9000, cacheReadTokens: 4000, cacheWriteTokens: 1000, outputTokens: 60 };
  const shutdown = (count, totals) =>
    line('session.shutdown', { modelMetrics: { 'gpt-5': { requests: { count }, usage: totals } } });

  assert.deepEqual(await usageOf(...turn), [[0, 0, 0, 60], 1, 0]);
  assert.deepEqual(await usageOf(...turn, shutdown(2, usage)), [[4000, 4000, 1000, 60], 0, tokens(LOG)]);
  const resumed = [...turn, shutdown(2, usage), answer()];
  const [own, summed] = [
    { inputTokens: 500, outputTokens: 30 },
    { ...usage, inputTokens: 9500, outputTokens: 90 },
  ];
  for (const last of [shutdown(1, own), shutdown(3, summed)]) {
    assert.deepEqual((await usageOf(...resumed, last))[0], [4500, 4000, 1000, 90]);
  }
  const record = line('session.usage_record', { usage: { model: 'gpt-5', ...usage } });
  assert.deepEqual((await usageOf(record, answer(), shutdown(1, usage)))[0], [4000, 4000, 1000, 60]);
});

test("Copilot CLI: a command's output is within reach of its hook, and a file that was viewed is not", async (t) => {
  const box = sandbox(t);
  const call = (toolName, input, content) =>
    [
      ['tool.execution_start', { toolName, arguments: input }],
      ['tool.execution_complete', { success: true, result: { content } }],
    ].map(([type, data]) => ({ type, data: { toolCallId: toolName, ...data }, id: toolName + type, timestamp }));
  const rows = [
    ...call('bash', { command: 'cargo test' }, `${LOG}\n<shellId: 0 completed with exit code 0>`),
    ...call('view', { path: '/work/shop/test.log' }, LOG),
  ];
  const tools = toolsOf(await auditOf(box, box.write('events.jsonl', jsonLines(rows))));
  assert.ok(tools['built-in/bash'].wouldSave > tokens(LOG) / 2);
  assert.equal(tools['built-in/view'].wouldSave, 0);
});

test('torn lines and unknown records are counted, and all the rest is read', async (t) => {
  const box = sandbox(t);
  const clean = claudeCode().prompt('Go').call('Bash', { command: 'cat x' }, 'cut in half: \ud83d').done();
  const expected = await auditOf(box, box.write('clean.jsonl', clean));
  const lines = clean.trim().split('\n');
  const damaged = ['{"type":"hologram"}', lines[0], '{"type":"user","mess', '', '[1]', ...lines.slice(1), '{"ty'];
  const path = box.write('mine/damaged.jsonl', `\ufeff${damaged.join('\r\n')}`);
  box.write('mine/notes.jsonl', '{"note":1}\n');
  const before = readFileSync(path);

  const audit = await auditOf(box, 'mine');
  assert.deepEqual(audit.skipped, { tornLines: 3, unknownRecords: 1, files: 1 });
  assert.deepEqual([audit.usage, audit.resultTokens], [expected.usage, expected.resultTokens]);
  assert.ok(audit.resultTokens >= tokens('cut in half: '));
  assert.deepEqual(readFileSync(path), before);
});

test('counts that were written with a point or as text are read', async (t) => {
  const box = sandbox(t);
  const text = claudeCode().done();
  for (const form of ['$1$2.0', '$1"$2"']) {
    const { usage } = await auditOf(box, box.write('a.jsonl', text.replace(/(_tokens":)(\d+)/g, form)));
    assert.deepEqual(usage, { input: 0, cacheRead: 0, cacheWrite: 10_000, output: 100 });
  }
});
