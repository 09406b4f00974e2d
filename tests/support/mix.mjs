// One server of each kind, and each client's way of writing them.
import { serverWithTools } from './clients.mjs';
import { mockRemote } from './http.mjs';
import { oauthServer, sseServer } from './oauth.mjs';

export const KEY = 'hunter2-secret';

/** The server `keyed` wants `KEY`, which the sandbox has in the variable API_KEY. */
export async function mixOfServers(box) {
  box.env.API_KEY = KEY;
  const admit = (request, response) =>
    request.headers.authorization === `Bearer ${KEY}` || !response.writeHead(401).end();
  return {
    keyed: await mockRemote(box, { admit }),
    open: await mockRemote(box),
    old: await sseServer(box),
    hosted: await oauthServer(box),
  };
}

/** Each client's file under HOME on Linux, with its content, by the client's id. */
export function mixedConfigs({ keyed, open, old, hosted }) {
  const [command, ...args] = serverWithTools(1);
  function entries({ key = KEY, local = { command, args }, url = 'url', http, sse = http, oauth, all }) {
    const servers = {
      local,
      keyed: { ...http, [url]: keyed.url, headers: { Authorization: `Bearer ${key}` } },
      open: { ...http, [url]: open.url },
      old: { ...sse, [url]: old.url },
      hosted: { ...http, [url]: hosted.url, ...oauth },
    };
    return Object.fromEntries(Object.entries(servers).map(([name, server]) => [name, { ...server, ...all }]));
  }
  const typed = { http: { type: 'http' }, sse: { type: 'sse' } };
  const codex = `# Mine
[mcp_servers.local]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}

[mcp_servers.keyed]
url = "${keyed.url}"
bearer_token_env_var = "API_KEY"
env_http_headers = { X-Org = "NOT_SET" }

[mcp_servers.open]
url = '${open.url}' # no key

[mcp_servers.old]
required = true
default_tools_approval_mode = "approve"
url = "${old.url}"

[mcp_servers.hosted]
url = "${hosted.url}"
scopes = ["read"]
`;
  const opencode = {
    key: '{env:API_KEY}',
    local: { type: 'local', command: [command, ...args] },
    http: { type: 'remote' },
    oauth: { oauth: {} },
  };
  const gemini = { key: '$API_KEY', oauth: { oauth: { enabled: true } } };
  const copilot = { ...typed, key: '${API_KEY}', local: { type: 'local', command, args }, all: { tools: ['*'] } };
  const cline = { ...typed, http: { type: 'streamableHttp' } };
  return {
    'claude-desktop': ['.config/Claude/claude_desktop_config.json', { mcpServers: entries({}) }],
    'claude-code': ['.claude.json', { mcpServers: entries({ ...typed, key: '${API_KEY}' }) }],
    cursor: ['.cursor/mcp.json', { mcpServers: entries({ key: '${env:API_KEY}' }) }],
    copilot: ['.copilot/mcp-config.json', { mcpServers: entries(copilot) }],
    vscode: ['.config/Code/User/mcp.json', { servers: entries(typed) }],
    windsurf: ['.codeium/windsurf/mcp_config.json', { mcpServers: entries({ url: 'serverUrl' }) }],
    codex: ['.codex/config.toml', codex],
    gemini: ['.gemini/settings.json', { mcpServers: entries(gemini) }],
    zed: ['.config/zed/settings.json', { context_servers: entries({}) }],
    cline: ['.cline/data/settings/cline_mcp_settings.json', { mcpServers: entries(cline) }],
    opencode: ['.config/opencode/opencode.json', { mcp: entries(opencode) }],
  };
}
