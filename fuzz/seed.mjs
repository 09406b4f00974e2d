// Writes seeds to fuzz/corpus/{core,session} from bench/corpus, or from the folders named as arguments.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const folders = process.argv.length > 2 ? process.argv.slice(2) : [join(import.meta.dirname, '../bench/corpus')];
const LONGEST = 3000;
const CLIENTS = ['claude-code', 'codex-mcp-client', 'Visual Studio Code', 'other'];

const schema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'findArguments',
  type: 'object',
  properties: { text: { title: 'Text', type: 'string' }, page: { $ref: '#/$defs/page' } },
  required: [],
  $defs: { page: { type: 'integer' }, unused: { items: { $ref: '#/$defs/page' } } },
};
const tool = { name: 'find', inputSchema: schema, outputSchema: schema, annotations: { readOnlyHint: true } };

/** JSON is cut as data, so that it stays valid. @param {string} text */
function excerpts(text) {
  try {
    const value = JSON.parse(text, (_, member) => (Array.isArray(member) ? member.slice(0, 6) : member));
    return (value.tools ?? [value]).map((/** @type {unknown} */ part) => JSON.stringify(part));
  } catch {
    return [text.slice(0, LONGEST), text.slice(-LONGEST)];
  }
}

/** The client's and the server's lines in turn. @param {string} text @param {number} at */
function conversation(text, at) {
  const meta = at % 3 ? { 'shadowshield/conversation': 'a' } : {};
  const call = (/** @type {string} */ name, /** @type {object} */ input) => ({ name, arguments: input, _meta: meta });
  const result = { content: [{ type: 'text', text }], ...(at % 5 ? {} : { structuredContent: { text } }) };
  const exchanges = [
    ['initialize', { clientInfo: { name: CLIENTS[at % CLIENTS.length] } }, { serverInfo: { name: 'shop' } }],
    ['tools/list', {}, { tools: [tool] }],
    ['tools/call', call('find', { text: 'a' }), result],
    ['tools/call', call('find', { text: 'a' }), result],
    ['tools/call', call('shadowshield_expand', { handle: 'HANDLE', grep: 'e', lines: '2-9' }), {}],
    ['tools/call', call('shadowshield_expand', { handle: 'HANDLE', path: '/0', offset: 5 }), {}],
    ['prompts/get', { name: 'review' }, { messages: [{ role: 'user', content: { type: 'text', text: 'Review.' } }] }],
  ];
  const line = (/** @type {object} */ body) => JSON.stringify(at % 7 ? body : [body]);
  return exchanges
    .flatMap(([method, params, answer], id) => [
      line({ jsonrpc: '2.0', id, method, params }),
      line({ jsonrpc: '2.0', id, result: answer }),
    ])
    .join('\n');
}

const files = folders.flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }));
const texts = files
  .filter((file) => file.isFile() && file.name !== 'SOURCES.tsv')
  .flatMap((file) => excerpts(readFileSync(join(file.parentPath, file.name), 'utf8')));
texts.push(JSON.stringify(tool), "[(1, 'a', None, Decimal('1.5'), datetime.datetime(2026, 3, 1, 9, 30)), {'a': True}]");

for (const [target, seeds] of Object.entries({ core: texts, session: texts.map(conversation) })) {
  const folder = join(import.meta.dirname, 'corpus', target);
  mkdirSync(folder, { recursive: true });
  // The last byte picks the options.
  seeds.forEach((seed, at) => writeFileSync(join(folder, `seed-${at}`), seed + String.fromCharCode(at % 128)));
}
