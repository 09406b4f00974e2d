// ShadowShield's plugin for OpenCode. `shadowshield-mcp install` writes this file, and `uninstall` removes it.
// It only carries messages: `shadowshield-mcp hook opencode` decides, and on any fault the call goes on unchanged.
import { execFile } from 'node:child_process';

/** @type {string[]} */
const COMMAND = ['shadowshield-mcp', 'hook', 'opencode'];
const WRITING_TOOLS = ['bash', 'edit', 'write', 'apply_patch'];
const WATCHED_TOOLS = [...WRITING_TOOLS, 'read', 'glob', 'grep'];
/** More of a conversation than a pointer may reach back. */
const MOST_CHARS = 400_000;

/**
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call
 * @typedef {{ session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } }} Client
 * @typedef {{ status: string, input: unknown, output?: string, attachments?: unknown[], time?: { compacted?: number } }} State
 * @typedef {{ type: string, text?: string, tool?: string, state?: State }} Part
 * @typedef {{ info: { sessionID: string, error?: unknown }, parts: Part[] }} Message
 */

/**
 * @param {object} input
 * @returns {Promise<{ deny?: string, output?: string }>}
 */
function ask(input) {
  return new Promise((resolve) => {
    const options = { timeout: 30_000, maxBuffer: 2 ** 26, windowsHide: true };
    const child = execFile(COMMAND[0], COMMAND.slice(1), options, (error, stdout) => resolve(error ? '' : stdout));
    child.stdin?.on('error', () => {}).end(JSON.stringify(input));
  })
    .then((stdout) => JSON.parse(stdout))
    .catch(() => ({}));
}

/**
 * The latest parts of these messages, without what OpenCode keeps for its own display.
 * @param {Message[]} messages
 * @returns {object[]}
 */
function latestParts(messages) {
  const latest = [];
  let room = MOST_CHARS;
  for (const { info, parts } of [...messages].reverse()) {
    for (const { type, text, tool, state } of [...parts].reverse()) {
      const call = state && { tool, args: state.input, output: state.output, failed: state.status === 'error' };
      const dropped = Boolean(info.error || state?.time?.compacted);
      const part = { text, ...call, dropped, hasAttachment: type === 'file' || Boolean(state?.attachments?.length) };
      room -= JSON.stringify(part).length;
      if (room < 0) return latest.reverse();
      latest.push(part);
    }
  }
  return latest.reverse();
}

/** @param {{ directory: string, client: Client }} context */
export const ShadowShield = async ({ directory: cwd, client }) => {
  /** @type {{ earlierPlugins?: string[], laterPlugins?: string[] }} */
  const others = {};
  /** @type {Map<string, { messages: Message[], calls: Call[] }>} Each session's latest request, and the calls since. */
  const requests = new Map();

  /** @param {Call} call */
  async function describe(call) {
    const session = await client.session.get({ path: { id: call.sessionID } }).catch(() => undefined);
    return { ...call, cwd, inSubagent: Boolean(session?.data?.parentID) };
  }

  return {
    /** @param {{ plugin?: (string | [string, unknown])[] }} config */
    async config({ plugin = [] }) {
      const names = plugin.map((entry) => (typeof entry === 'string' ? entry : entry[0]));
      const own = names.findIndex((name) => name.endsWith('/plugins/shadowshield.js'));
      others.earlierPlugins = names.filter((_, at) => at < own);
      others.laterPlugins = names.filter((_, at) => at > own);
    },

    /** @param {unknown} _ @param {{ messages: Message[] }} request */
    async 'experimental.chat.messages.transform'(_, { messages }) {
      if (messages.length) requests.set(messages[0].info.sessionID, { messages, calls: [] });
    },

    /** @param {{ event: { type: string, properties: { sessionID: string } } }} notice */
    async event({ event }) {
      if (event.type === 'session.idle') requests.delete(event.properties.sessionID);
    },

    /** @param {Call} call @param {{ args: unknown }} request */
    async 'tool.execute.before'(call, { args }) {
      requests.get(call.sessionID)?.calls.push({ ...call, args });
      if (!WRITING_TOOLS.includes(call.tool)) return;
      const { deny } = await ask({ event: 'before', ...(await describe(call)), args });
      if (deny) throw new Error(deny);
    },

    /** @param {Call} call @param {{ output: string, metadata?: Record<string, unknown> }} result */
    async 'tool.execute.after'(call, result) {
      if (!WATCHED_TOOLS.includes(call.tool)) return;
      const { exit, truncated, outputPath } = result.metadata ?? {};
      const shown = { output: result.output, metadata: { exit, truncated, outputPath } };
      const { messages = [], calls = [] } = requests.get(call.sessionID) ?? {};
      const own = calls.map(({ callID }) => callID).lastIndexOf(call.callID);
      const parts = own < 0 ? undefined : [...latestParts(messages), ...calls.slice(0, own)];
      const { output } = await ask({ event: 'after', ...(await describe(call)), ...others, ...shown, parts });
      if (output) result.output = output;
    },
  };
};
