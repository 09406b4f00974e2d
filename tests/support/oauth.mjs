// Servers on loopback that sign in with OAuth or speak the older HTTP+SSE, and a user who signs in.
import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { listen, mockRemote, said, sendJson } from './http.mjs';
import { EXECUTABLE, ROOT } from './sandbox.mjs';

/** The official SDK's HTTP+SSE transport, with one tool, `hello`. `admit` may turn a request away. */
export async function sseServer(box, { admit = () => true } = {}) {
  const transports = new Map();
  const server = await listen(box, async (request, response) => {
    if (!(await admit(request, response))) return;
    const { pathname, searchParams } = new URL(request.url, server.url);
    if (request.method === 'GET' && pathname === '/sse') {
      const transport = new SSEServerTransport('/messages', response);
      transports.set(transport.sessionId, transport);
      const mcp = new McpServer({ name: 'old', version: '1' });
      mcp.registerTool('hello', {}, () => said('hello'));
      return mcp.connect(transport);
    }
    const transport = pathname === '/messages' && transports.get(searchParams.get('sessionId'));
    return transport ? transport.handlePostMessage(request, response, request.message) : response.writeHead(404).end();
  });
  return { ...server, url: new URL('/sse', server.url).href, transports };
}

/**
 * An MCP server behind a strict authorisation server, whose refresh tokens are good for one use. Tests change
 * `state` to bring about faults. `serve` makes the MCP server, from `{ admit, ...options }`.
 */
export async function oauthServer(box, { serve = mockRemote, ...options } = {}) {
  const state = {
    /** Token to scopes. */
    access: new Map(),
    refresh: new Map(),
    clients: new Map(),
    issued: [],
    refreshes: 0,
    expiresIn: 3600,
    neededScope: 'read',
    /** Replaces parameters of the redirect. */
    redirect: {},
    /** Replaces members of the authorisation server's metadata. */
    metadata: {},
  };
  const codes = new Map();
  const json = (response, body, status) => sendJson(response, JSON.stringify(body), status);

  function issue(response, scopes) {
    const [access_token, refresh_token] = [`access-${randomUUID()}`, `refresh-${randomUUID()}`];
    state.access.set(access_token, scopes);
    state.refresh.set(refresh_token, scopes);
    state.issued.push(access_token, refresh_token);
    json(response, { access_token, refresh_token, token_type: 'Bearer', expires_in: state.expiresIn });
  }

  function token(request, response) {
    const form = Object.fromEntries(new URLSearchParams(request.text));
    const basic = request.headers.authorization && atob(request.headers.authorization.slice(6)).split(':');
    const [id, secret] = basic ?? [form.client_id];
    const client = state.clients.get(id);
    if (state.isDown) return json(response, { error: 'server_error', error_description: request.text }, 503);
    if (!client || client.secret !== secret) return json(response, { error: 'invalid_client' }, 401);
    if (form.resource !== state.resource) return json(response, { error: 'invalid_target' }, 400);
    const asked = codes.get(form.code);
    const challenge = createHash('sha256').update(`${form.code_verifier}`).digest('base64url');
    if (asked?.code_challenge === challenge && codes.delete(form.code)) return issue(response, asked.scope.split(' '));
    const scopes = state.refresh.get(form.refresh_token);
    if (!state.refresh.delete(form.refresh_token)) return json(response, { error: 'invalid_grant' }, 400);
    state.refreshes++;
    issue(response, scopes);
  }

  const authority = await listen(box, (request, response) => {
    const { origin, pathname, searchParams } = new URL(request.url, authority.url);
    const asked = Object.fromEntries(searchParams);
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration', 'revocation'];
      const named = Object.fromEntries(endpoints.map((name) => [`${name}_endpoint`, `${origin}/${name}`]));
      json(response, { issuer: origin, ...named, code_challenge_methods_supported: ['S256'], ...state.metadata });
    } else if (pathname === '/registration') {
      const client_id = randomUUID();
      state.clients.set(client_id, request.message);
      json(response, { ...request.message, client_id }, 201);
    } else if (pathname === '/authorization') {
      if (!state.clients.get(asked.client_id)?.redirect_uris.includes(asked.redirect_uri))
        return response.writeHead(400).end();
      const code = randomUUID();
      codes.set(code, asked);
      const sent = Object.entries({ code, state: asked.state, iss: origin, ...state.redirect });
      const query = new URLSearchParams(sent.filter(([, value]) => value));
      response.writeHead(302, { location: `${asked.redirect_uri}?${query}` }).end();
    } else if (pathname === '/token') token(request, response);
    else if (pathname !== '/revocation') response.writeHead(404).end();
    else response.end(String(state.refresh.delete(new URLSearchParams(request.text).get('token'))));
  });

  function admit(request, response) {
    const metadata = new URL('/.well-known/oauth-protected-resource', server.url);
    const scopes = state.access.get(request.headers.authorization?.slice('Bearer '.length));
    const turnAway = (status, reason) =>
      response.writeHead(status, { 'www-authenticate': `Bearer ${reason}, resource_metadata="${metadata}"` }).end();
    if (request.url === metadata.pathname)
      json(response, { resource: state.resource, authorization_servers: [new URL(authority.url).origin] });
    else if (!scopes) turnAway(401, 'scope="read"');
    else if (!scopes.includes(state.neededScope))
      turnAway(403, `error="insufficient_scope", scope="${state.neededScope}"`);
    else return true;
  }

  const server = await serve(box, { admit, ...options });
  // Without a final slash, which a URL parser would add.
  state.resource = new URL(server.url).origin;
  const revoke = () => [state.access, state.refresh].forEach((tokens) => tokens.clear());
  return { ...server, authority, state, revoke };
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Runs before a server that would listen on every interface. */
export const KEEP_TO_LOOPBACK = `data:text/javascript,${encodeURIComponent(`
  import { Server } from 'node:net';
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, ...rest) {
    return listen.call(this, Number(port), '127.0.0.1', rest.find((it) => typeof it === 'function'));
  };`)}`;

/** The official SDK's example server, with its own authorisation server and strict about `resource`. */
export async function sdkExampleServer(box) {
  const example = join(ROOT, 'node_modules/@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js');
  const [MCP_PORT, MCP_AUTH_PORT] = await freePorts(2);
  const child = spawn(process.execPath, ['--import', KEEP_TO_LOOPBACK, example, '--oauth', '--oauth-strict'], {
    env: { ...box.env, MCP_PORT, MCP_AUTH_PORT },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  box.defer(() => child.kill('SIGKILL'));
  await new Promise((resolve, reject) => {
    child.stdout.on('data', (text) => /HTTP Server listening/.test(text) && resolve());
    child.on('exit', () => reject(new Error('The example server has stopped')));
  });
  return { url: `http://localhost:${MCP_PORT}/mcp` };
}

/** Runs `login --no-browser` with `args`, and does with the link what a browser would, or what `open` does. */
export async function signIn(box, args, { open = (link) => fetch(link), env } = {}) {
  const child = spawn(EXECUTABLE, ['login', '--no-browser', ...args], { cwd: box.work, env: { ...box.env, ...env } });
  let [output, link, opened] = [''];
  for (const stream of [child.stdout, child.stderr])
    stream.on('data', (text) => {
      output += text;
      link ??= output.match(/^(http\S+)\n/m)?.[1];
      if (link) opened ??= Promise.resolve(open(link, child));
    });
  const [code] = await once(child, 'close');
  return { code, output, link: link && new URL(link), page: await opened };
}
