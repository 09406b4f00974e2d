// ShadowShield's plugin for OpenCode. `shadowshield-mcp install` writes this file, and `uninstall` removes it.
// It only carries messages: `shadowshield-mcp hook opencode` decides, and on any fault the call goes on unchanged.
import { execFile } from 'node:child_process';

/** @type {string[]} */
const COMMAND = ['shadowshield-mcp', 'hook', 'opencode'];
const WRITING_TOOLS = ['bash', 'edit', 'write', 'apply_patch'];
const WATCHED_TOOLS = [...WRITING_TOOLS, 'read', 'glob'];

/**
 * @typedef {{ tool: string, sessionID: string, callID: string, args?: unknown }} Call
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

/** @param {{ directory: string }} context */
export const ShadowShield = async ({ directory: cwd }) => ({
  /** @param {Call} call @param {{ args: unknown }} request */
  async 'tool.execute.before'(call, { args }) {
    if (!WRITING_TOOLS.includes(call.tool)) return;
    const { deny } = await ask({ event: 'before', cwd, ...call, args });
    if (deny) throw new Error(deny);
  },

  /** @param {Call} call @param {{ output: string, metadata: unknown }} result */
  async 'tool.execute.after'(call, result) {
    if (!WATCHED_TOOLS.includes(call.tool)) return;
    const { output } = await ask({ event: 'after', cwd, ...call, output: result.output, metadata: result.metadata });
    if (output) result.output = output;
  },
});
