// The client that the suite runs: the official SDK's behind `proxy --url`, with a user who signs in when told to.
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { connect } from '../support/mcp.mjs';
import { signIn } from '../support/oauth.mjs';
import { EXECUTABLE, sandbox } from '../support/sandbox.mjs';

const MOST_SIGN_INS = 3;
const url = process.argv.at(-1);
const { client_id, client_secret } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');
const flags = ['--url', url];
if (client_secret) flags.push('--client-id', client_id, '--client-secret-env', 'SECRET');
// The scenario compares this id with its own; nobody fetches it.
if (process.env.MCP_CONFORMANCE_SCENARIO === 'auth/basic-cimd')
  flags.push('--client-id', 'https://conformance-test.local/client-metadata.json');

let cleanUp;
const box = sandbox({ after: (work) => (cleanUp = work) });
let signIns = 0;

async function signingIn(work) {
  try {
    return await work();
  } catch (error) {
    if (!/shadowshield-mcp login/.test(error.message) || ++signIns > MOST_SIGN_INS) throw error;
    const { code, output } = await signIn(box, flags, { env: { SECRET: client_secret } });
    if (code) throw new Error(output, { cause: error });
    return signingIn(work);
  }
}

try {
  const capabilities = { elicitation: { form: { applyDefaults: true } } };
  const prepare = (client) => client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: {} }));
  const client = await signingIn(() => connect(box, [EXECUTABLE, 'proxy', '--url', url], { capabilities, prepare }));
  const list = async () => (await signingIn(() => client.listTools())).tools.map((tool) => tool.name);
  if ((await list()).includes('shadowshield_sign_in')) await signingIn(() => client.call('shadowshield_sign_in'));
  const [tool] = (await list()).filter((name) => !name.startsWith('shadowshield_'));
  if (tool) await signingIn(() => client.call(tool, { a: 1, b: 2 }));
} finally {
  await cleanUp();
}
