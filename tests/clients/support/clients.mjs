// The real clients: where each keeps its MCP servers, how it is pointed at a model, and how that model calls a tool.
import { spawnSync } from 'node:child_process';
import { homeFile } from '../../support/clients.mjs';

const DUMMY_KEY = 'dummy-not-a-key';
const CLAUDE_TOOLS = 'Read,Edit,Write,Bash,Grep,Agent,mcp__shop,mcp__memory,mcp__files,mcp__shadowshield';

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

export const claudeCode = {
  title: 'Claude Code',
  id: 'claude-code',
  package: '@anthropic-ai/claude-code@2.1.358',
  program: 'claude',
  configure: (box, mcpServers) => homeFile(box, '.claude.json', { mcpServers }),
  launch: (box, url, prompt) => ({
    args: ['-p', prompt, '--permission-mode', 'default', '--allowedTools', CLAUDE_TOOLS],
    env: {
      ANTHROPIC_API_KEY: DUMMY_KEY,
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_TMPDIR: box.root,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      // Its default with Anthropic's own address.
      ENABLE_TOOL_SEARCH: 'true',
    },
  }),
  mcpCall: (server, tool, input) => ({ name: `mcp__${server}__${tool}`, input }),
};

export const codex = {
  title: 'Codex',
  id: 'codex',
  package: '@openai/codex@0.177.3',
  program: 'codex',
  configure(box, servers) {
    // Codex does not wait for a server to start unless it is required.
    const table = ([name, { command, args }]) =>
      `[mcp_servers.${name}]\nrequired = true\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`;
    homeFile(box, '.codex/config.toml', Object.entries(servers).map(table).join('\n'));
    spawnSync('git', ['init', '--quiet'], { cwd: box.work, env: box.env });
  },
  launch(_, url, prompt) {
    const provider = `model_providers.local={name="local",base_url="${url}/v1",wire_api="responses"}`;
    return { args: ['exec', prompt, '-c', 'model_provider="local"', '-c', provider] };
  },
  mcpCall: (server, tool, input) => ({
    name: 'exec',
    source: `text(await tools.mcp__${server}__${tool}(${JSON.stringify(input)}));`,
  }),
};

/** Codex with a model that calls tools itself, where its default ones write scripts. */
export const codexWithoutScripts = {
  ...codex,
  title: 'Codex without scripts',
  launch: (...given) => ({ args: [...codex.launch(...given).args, '--model', 'gpt-5.5'] }),
  mcpCall: (server, name, input) => ({ namespace: `mcp__${server}`, name, input }),
};

export const geminiCli = {
  title: 'Gemini CLI',
  id: 'gemini',
  package: '@google/gemini-cli@0.72.0',
  program: 'gemini',
  configure(box, mcpServers) {
    homeFile(box, '.gemini/trustedFolders.json', { [box.work]: 'TRUST_FOLDER' });
    homeFile(box, '.gemini/settings.json', {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      mcpServers,
    });
  },
  launch: (_, url, prompt) => ({
    args: ['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '-p', prompt],
    env: { GEMINI_API_KEY: DUMMY_KEY, GOOGLE_GEMINI_BASE_URL: url },
  }),
  mcpCall: (server, tool, input) => ({ name: `mcp_${server}_${tool}`, input }),
};

export const copilotCli = {
  title: 'Copilot CLI',
  id: 'copilot',
  package: '@github/copilot@1.0.102',
  program: 'copilot',
  configure: (box, servers) =>
    homeFile(box, '.copilot/mcp-config.json', {
      mcpServers: mapValues(servers, (server) => ({ type: 'local', ...server, tools: ['*'] })),
    }),
  launch: (_, url, prompt) => ({
    args: ['-p', prompt, '--allow-all-tools'],
    env: { COPILOT_OFFLINE: 'true', COPILOT_PROVIDER_BASE_URL: `${url}/v1`, COPILOT_MODEL: 'scripted' },
  }),
  mcpCall: (server, tool, input) => ({ name: `${server}-${tool}`, input }),
};

export const openCode = {
  title: 'OpenCode',
  id: 'opencode',
  package: 'opencode-ai@1.19.5',
  program: 'opencode',
  configure: (box, servers) =>
    homeFile(box, '.config/opencode/opencode.json', {
      mcp: mapValues(servers, ({ command, args }) => ({ type: 'local', command: [command, ...args] })),
    }),
  launch: (_, url, prompt) => ({
    args: ['run', prompt],
    env: {
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      // With a plugin it first waits for an npm install, which cannot succeed here.
      npm_config_fetch_retries: '0',
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        model: 'local/scripted',
        provider: {
          local: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: DUMMY_KEY },
            models: { scripted: { limit: { context: 128_000, output: 4000 } } },
          },
        },
      }),
    },
  }),
  mcpCall: (server, tool, input) => ({ name: `${server}_${tool}`, input }),
};

export const CLIENTS = [claudeCode, codex, geminiCli, copilotCli, openCode];
