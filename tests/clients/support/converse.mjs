// Runs a real client in a sandbox against the scripted model.
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../../support/sandbox.mjs';
import { scriptedModel } from './model.mjs';

export const CLIENTS_FOLDER = join(ROOT, '.cache/clients');
export const PROMPT = 'Follow-the-script';

/**
 * Gives the client `prompt`, which the model answers with `turns`. Returns the request that followed each turn, with
 * the first one before them, and the same for each of `others`: the scripts for further prompts, such as a subagent's.
 */
export async function converse(client, box, turns, { prompt = PROMPT, others = {}, args = [], env } = {}) {
  if (Object.keys(networkInterfaces()).join() !== 'lo') throw new Error('run these tests with `npm run test:clients`');
  const model = await scriptedModel({ [prompt]: turns, ...others });
  const launch = client.launch(box, model.url, prompt);
  const { code, stdout, stderr } = await box.run([...launch.args, ...args], {
    program: [join(CLIENTS_FOLDER, 'node_modules/.bin', client.program)],
    env: { TMPDIR: box.root, ...launch.env, ...env },
  });
  model.close();
  const requests = model.requests[prompt];
  if (code !== 0 || (turns.length && requests.length <= turns.length)) {
    throw new Error(`${client.program} ended with ${code} after ${requests.length} requests:\n${stdout}\n${stderr}`);
  }
  return { requests, results: requests.at(-1)?.results, others: model.requests, stdout, stderr };
}
