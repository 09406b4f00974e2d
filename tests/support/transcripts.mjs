// Transcripts in the shapes that the clients write.
import { randomUUID } from 'node:crypto';
import { tokens } from './mcp.mjs';

export const jsonLines = (rows) =>
  rows.map((row) => `${typeof row === 'string' ? row : JSON.stringify(row)}\n`).join('');

export async function auditOf(box, ...args) {
  const { code, stdout, stderr } = await box.run(['audit', '--json', ...args], { env: { TZ: 'UTC0' } });
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

/** A test run that passed, as `cargo test` prints it. */
export const passingTests = (count, name = 'orders') =>
  [
    `running ${count} tests`,
    ...Array.from({ length: count }, (_, n) => `test ${name}::case_${n}_adds_up ... ok`),
    `\ntest result: ok. ${count} passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.02s`,
  ].join('\n');

export const orderList = (count, more = () => ({})) =>
  JSON.stringify(
    Array.from({ length: count }, (_, n) => ({ id: 1000 + n, status: 'paid', total: n * 7, coupon: null, ...more(n) })),
    null,
    2,
  );

/**
 * A Claude Code conversation whose model counts o200k_base tokens and writes 100 in each answer.
 * Each request reads the last one from the cache, and writes the rest to it.
 */
export function claudeCode({ cwd = '/work/shop', model = 'claude-sonnet-4-5', start = 10_000, ...options } = {}) {
  const { sessionId = randomUUID(), agentId, time: firstTime = '2026-03-11T12:00Z' } = options;
  const rows = [];
  let [time, size, cached, parentUuid, promptId] = [new Date(firstTime).getTime(), start, 0, null, undefined];
  function add(row) {
    const [uuid, timestamp] = [randomUUID(), new Date((time += 1000))];
    rows.push({ parentUuid, isSidechain: Boolean(agentId), agentId, ...row, uuid, timestamp, cwd, sessionId });
    parentUuid = uuid;
  }
  function answer(...blocks) {
    const [id, requestId] = [`msg_${randomUUID()}`, `req_${randomUUID()}`];
    const usage = { input_tokens: 0, cache_read_input_tokens: cached, cache_creation_input_tokens: size - cached };
    for (const block of blocks) {
      const output_tokens = block === blocks.at(-1) ? 100 : 1;
      const message = { id, model, role: 'assistant', content: [block], usage: { ...usage, output_tokens } };
      add({ type: 'assistant', requestId, message });
    }
    [cached, size] = [size, size + 100];
  }
  const conversation = {
    sessionId,
    rows,
    promptId: () => promptId,
    prompt(content) {
      promptId = randomUUID();
      add({ type: 'user', promptId, message: { role: 'user', content } });
      size += tokens(content);
      return conversation;
    },
    /** Returns the call's id. */
    ask(name, input) {
      const id = `toolu_${randomUUID()}`;
      answer({ type: 'text', text: 'On it.' }, { type: 'tool_use', id, name, input });
      return id;
    },
    result(tool_use_id, content, { toolUseResult, is_error } = {}) {
      const message = { role: 'user', content: [{ type: 'tool_result', tool_use_id, content, is_error }] };
      add({ type: 'user', promptId, message, toolUseResult });
      size += tokens(content);
      return conversation;
    },
    call: (name, input, content, more) => conversation.result(conversation.ask(name, input), content, more),
    /** A pause after which the cache is gone. */
    rest(minutes) {
      [time, cached] = [time + minutes * 60_000, 0];
      return conversation;
    },
    attach(attachment) {
      add({ type: 'attachment', attachment });
      return conversation;
    },
    compact() {
      add({ type: 'system', subtype: 'compact_boundary' });
      [size, cached] = [start, start];
      return conversation;
    },
    /** Ends the turn, and returns the file's text. */
    done() {
      answer({ type: 'text', text: 'Done.' });
      return jsonLines(rows);
    },
  };
  return conversation;
}
