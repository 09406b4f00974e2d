// ShadowShield's plugin for OpenCode. `shadowshield-mcp install` writes this file, and `uninstall` removes it.
// It only carries messages: `shadowshield-mcp hook opencode` decides, and on any fault the call goes on unchanged.
import { execFile } from 'node:child_process';

/** @type {string[]} */
const COMMAND = ['shadowshield-mcp', 'hook', 'opencode'];
const WRITING_TOOLS = ['bash', 'edit', 'write', 'apply_patch'];
const WATCHED_TOOLS = [...WRITING_TOOLS, 'glob'];

/**
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call
 * @typedef {{ session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> } }} Client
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

/** @param {{ directory: string, client: Client }} context */
export const ShadowShield = async ({ directory: cwd, client }) => {
  /** @type {{ earlierPlugins?: string[], laterPlugins?: string[] }} */
  const others = {};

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

    /** @param {Call} call @param {{ args: unknown }} request */
    async 'tool.execute.before'(call, { args }) {
      if (!WRITING_TOOLS.includes(call.tool)) return;
      const { deny } = await ask({ event: 'before', ...(await describe(call)), args });
      if (deny) throw new Error(deny);
    },

    /** @param {Call} call @param {{ output: string, metadata?: Record<string, unknown> }} result */
    async 'tool.execute.after'(call, result) {
      if (!WATCHED_TOOLS.includes(call.tool)) return;
      const { exit, truncated, outputPath } = result.metadata ?? {};
      const shown = { output: result.output, metadata: { exit, truncated, outputPath } };
      const { output } = await ask({ event: 'after', ...(await describe(call)), ...others, ...shown });
      if (output) result.output = output;
    },
  };
};
