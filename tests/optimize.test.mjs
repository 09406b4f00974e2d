import assert from 'node:assert/strict';
import { once } from 'node:events';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { connect, tokens } from './support/mcp.mjs';
import { modelFolder } from './support/model.mjs';
import { EXECUTABLE, LAUNCHER, ROOT, sandbox } from './support/sandbox.mjs';

const MODEL = modelFolder();
const WORDY = '# Rules\n\nPlease make sure to run the tests prior to a release.\n\nDo not push to the main branch.\n';
const SHORT = '# Rules\n\nRun the tests before a release.\n\nDo not push to the main branch.\n';
const unix = { skip: process.platform === 'win32' };

const withModel = (t, optimize) => sandbox(t, { optimize: { modelFolder: MODEL, ...optimize } });
const read = (box, name) => readFileSync(join(box.work, name), 'utf8');

async function report(box, args, options) {
  const { code, stdout, stderr } = await box.run(['optimize', '--json', ...args], options);
  return { code, stderr, ...JSON.parse(stdout).files[0] };
}

/** The address of a loopback server that closes with the sandbox. */
async function listen(box, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  box.defer(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

test('writes a copy, prints the diff and figures, and records the saving', async (t) => {
  const box = withModel(t);
  box.write('prompt.md', WORDY);
  const { code, stdout } = await box.run(['optimize', 'prompt.md']);
  assert.equal(code, 0);
  assert.deepEqual([read(box, 'prompt.md'), read(box, 'prompt.optimized.md')], [WORDY, SHORT]);
  assert.match(stdout, /^-Please make sure.*\n\+Run the tests before/m);
  assert.match(stdout, new RegExp(`${tokens(WORDY)} → ${tokens(SHORT)} tokens .*similarity 0\\.\\d{3}`));
  const [{ mechanism, requested, before, after }] = box.events();
  assert.deepEqual([mechanism, requested, before, after], ['optimization', true, tokens(WORDY), tokens(SHORT)]);
});

test('--out chooses the file but never the original, and - is stdin and stdout', async (t) => {
  const box = withModel(t);
  box.write('prompt.md', WORDY);
  await box.run(['optimize', 'prompt.md', '--out', 'out/short.md']);
  assert.equal(read(box, 'out/short.md'), SHORT);
  const refused = await box.run(['optimize', 'prompt.md', '--out', './prompt.md']);
  assert.deepEqual([refused.code, read(box, 'prompt.md')], [2, WORDY]);
  assert.match(refused.stderr, /use --write/);
  assert.equal((await box.run(['optimize', '-'], { input: WORDY })).stdout, SHORT);
});

test('--write backs up, follows a link and keeps the mode', unix, async (t) => {
  const box = withModel(t);
  const real = box.write('AGENTS.md', WORDY);
  chmodSync(real, 0o640);
  symlinkSync('AGENTS.md', join(box.work, 'CLAUDE.md'));
  const { backup } = await report(box, ['CLAUDE.md', '--write']);
  assert.deepEqual([read(box, 'AGENTS.md'), readFileSync(backup, 'utf8')], [SHORT, WORDY]);
  assert.ok(lstatSync(join(box.work, 'CLAUDE.md')).isSymbolicLink());
  assert.equal(statSync(real).mode & 0o777, 0o640);
});

test('a rejected candidate exits 1 with its reason and replaces nothing', async (t) => {
  const box = withModel(t);
  box.write('prompt.md', WORDY);
  const harmful = SHORT.replace('Do not push', 'Push');
  box.write('prompt.optimized.md', harmful);
  for (const flags of [[], ['--write']]) {
    const { code, stdout } = await box.run(['optimize', 'prompt.md', '--candidate', 'prompt.optimized.md', ...flags]);
    assert.deepEqual([code, read(box, 'prompt.md'), read(box, 'prompt.optimized.md')], [1, WORDY, harmful]);
    assert.match(stdout, /Rejected at prompt.md:5: the negation "not"/);
  }
  box.write('good.md', SHORT);
  const { code, accepted } = await report(box, ['prompt.md', '--candidate', 'good.md', '--write']);
  assert.deepEqual([code, accepted, read(box, 'prompt.md')], [0, true, SHORT]);
});

test('a file with a key is backed up near itself, hidden from git, and not in the data folder', async (t) => {
  const box = withModel(t);
  const key = `ghp_${'Zq8x'.repeat(9)}`;
  const text = `${WORDY}\nThe token is \`${key}\`.\n`;
  for (const name of ['CLAUDE.local.md', '.cursor/rules/keys.mdc']) {
    box.write(name, text);
    const { backup } = await report(box, [name, '--write']);
    assert.equal(read(box, join('.shadowshield-review', basename(backup))), text);
    assert.ok(read(box, name).startsWith(SHORT));
  }
  assert.equal(read(box, '.shadowshield-review/.gitignore'), '*\n');
  for (const name of readdirSync(box.data, { recursive: true })) {
    const path = join(box.data, name);
    assert.ok(statSync(path).isDirectory() || !readFileSync(path).includes(key), name);
  }
});

const RULES =
  'Please always run the whole test suite before you commit.\nYou must never push to the main branch.\n' +
  'Uploads should be retried 3 times.\nKeep the changelog up to date.\n';
const BOLD = 'Retry uploads 5 times. Always test before committing. Update the changelog. Sign every release tag.\n';
const REVIEW = {
  missing: ['You must never push to the main branch.'],
  changed: [
    {
      line: 3,
      original: 'Uploads should be retried 3 times.',
      candidate: 'Retry uploads 5 times.',
      kind: 'number',
      reason: 'the number "3" became "5"',
    },
  ],
  added: ['Sign every release tag.'],
};
const reviewIn = ({ missing, changed, added }) => ({ missing, changed, added });

test('a bold candidate is reviewed, never merged, and taken only on approval', async (t) => {
  const box = withModel(t);
  box.write('prompt.md', RULES.replaceAll('\n', '\r\n'));
  box.write('bold.md', BOLD);
  const flags = ['prompt.md', '--candidate', 'bold.md', '--write'];
  const result = await report(box, flags);
  assert.deepEqual(reviewIn(result), REVIEW);
  assert.deepEqual([result.code, result.text, result.candidateTokens], [1, read(box, 'prompt.md'), tokens(BOLD)]);
  const { stdout } = await box.run(['optimize', ...flags]);
  assert.match(
    stdout,
    /^\+Retry uploads[^]*^Missing: You must never[^]*^Changed at prompt.md:3[^]*^Added: Sign[^]*--approve/m,
  );

  const approved = await report(box, [...flags, '--approve']);
  assert.deepEqual([approved.code, approved.accepted, read(box, 'prompt.md')], [0, false, BOLD.replace('\n', '\r\n')]);
  assert.equal(readFileSync(approved.backup, 'utf8'), result.text);
  assert.deepEqual(
    box.events().map(({ after }) => after),
    [approved.tokensAfter],
  );
});

test('the tool, the command and the library review alike, and record by one rule', async (t) => {
  const box = withModel(t);
  const client = await connect(box, [...LAUNCHER, 'serve']);
  const { content } = await client.call('shadowshield_optimize', { text: RULES, candidate: BOLD });
  assert.equal(content[0].text, RULES);
  assert.match(content[1].text, /\nmissing: 1\n- You must never.*\nchanged: 1\n- Uploads.*"5"\)\nadded: 1\n- Sign/);
  for (const text of [WORDY, SHORT]) await client.call('shadowshield_optimize', { text });
  await client.close();
  for (const input of [WORDY, SHORT]) await box.run(['optimize', '-'], { input });
  const [rules, bold, wordy, short] = [RULES, BOLD, WORDY, SHORT].map((text) => JSON.stringify(text));
  const results = await inLibrary(
    box,
    `async ({ optimize, verify }) => {
      for (const text of [${wordy}, ${short}]) await optimize(text);
      return [await verify(${rules}, ${bold}), await optimize(${rules}, { candidate: ${bold} })];
    }`,
  );
  assert.deepEqual(results.map(reviewIn), [REVIEW, REVIEW]);
  const expected = [WORDY, SHORT].map((text) => ['optimization', true, 'prose', tokens(text), tokens(SHORT)]);
  const events = box.events().filter(({ tool }) => tool?.endsWith('optimize'));
  assert.deepEqual(
    events.map(({ mechanism, requested, reason, before, after }) => [mechanism, requested, reason, before, after]),
    [...expected, ...expected, ...expected],
  );
});

test('--report needs no model, changes nothing, and finds the project from a folder in it', async (t) => {
  const box = sandbox(t);
  const rules = '# Rules\n\nNever push to the main branch. Settings are in `config/app.yaml`.\n';
  box.write('.git/HEAD', '');
  box.write('CLAUDE.md', `${rules}\n# Style\n\nBe brief.\n`);
  box.write('api/CLAUDE.md', 'Never push to the main branch.\n');
  const { code, stdout } = await box.run(['optimize', '--report']);
  assert.equal(code, 0);
  assert.match(stdout, new RegExp(`^CLAUDE.md: \\d+ tokens on every request\\n +${tokens(`${rules}\n`)}  Rules\\n`));
  assert.match(stdout, /CLAUDE.md:3: `config\/app.yaml` is not in the project/);
  for (const named of [[], ['CLAUDE.md']]) {
    const inside = await box.run(['optimize', '--report', '--json', ...named], { cwd: join(box.work, 'api') });
    const [{ path, loads, findings }, ...others] = JSON.parse(inside.stdout).project;
    assert.deepEqual([path, loads, findings[0].kind, others], ['CLAUDE.md', 'on-demand', 'repeated-rule', []]);
  }
  assert.deepEqual([readdirSync(box.work).sort(), existsSync(box.data)], [['.git', 'CLAUDE.md', 'api'], false]);
});

test('finds instruction files, and puts their copies where no client loads them', async (t) => {
  const box = withModel(t);
  const found = ['.cursor/rules/style.mdc', '.github/copilot-instructions.md', 'CLAUDE.md', 'api/AGENTS.md'];
  for (const name of [...found, 'README.md', 'node_modules/x/CLAUDE.md']) box.write(name, WORDY);
  for (let run = 0; run < 2; run++) {
    const { files } = JSON.parse((await box.run(['optimize', '--json'])).stdout);
    assert.deepEqual(
      files.map(({ path }) => path.replaceAll('\\', '/')),
      found,
    );
  }
  await box.run(['optimize', '.cursor/rules/style.mdc']);
  assert.deepEqual(readdirSync(join(box.work, '.cursor/rules')), ['style.mdc']);
  assert.equal(read(box, '.shadowshield-review/_cursor/rules/style.optimized.mdc'), SHORT);
  assert.equal(read(box, '.shadowshield-review/CLAUDE.optimized.md'), SHORT);
  assert.match((await withModel(t).run(['optimize'])).stderr, /no CLAUDE.md/);
});

test('code goes by its extension, and other languages come back unchanged', async (t) => {
  const box = withModel(t);
  const source = 'def total(prices):\n    # Add up the prices.\n    return sum(prices)  # noqa\n';
  box.write('a.py', source);
  box.write('a.rb', source);
  const python = await report(box, ['a.py', '--level', 'aggressive']);
  assert.equal(python.text, 'def total(prices):\n    return sum(prices)  # noqa\n');
  const ruby = await report(box, ['a.rb', '--level', 'aggressive']);
  assert.equal(ruby.text, source);
  assert.match(ruby.notes[0], /unchanged/);
});

test('large, binary and missing input is refused before any download', async (t) => {
  const box = sandbox(t);
  for (const [name, content, reason] of [
    ['large.md', 'a '.repeat(1_100_000), /over the limit of 2 MB/],
    ['image.png', Buffer.from([0x89, 0x50, 0, 0xff]), /binary/],
    ['wide.md', Buffer.from('\ufeffBe brief.', 'utf16le'), /not UTF-8/],
    ['missing.md', null, /cannot read missing.md/],
  ]) {
    if (content) box.write(name, content);
    const { code, stderr } = await box.run(['optimize', name]);
    assert.equal(code, 2);
    assert.match(stderr, reason);
  }
  assert.ok(!existsSync(join(box.data, 'models')));
});

test('the model is downloaded once, with progress, and only if its checksum is right', async (t) => {
  const box = sandbox(t);
  let [requests, damaged] = [0, true];
  const modelUrl = await listen(box, (request, response) => {
    requests++;
    const bytes = readFileSync(join(MODEL, request.url));
    if (damaged) bytes[100] ^= 1;
    response.end(bytes);
  });
  box.configure({ optimize: { modelUrl } });
  const failed = await box.run(['optimize', '-'], { input: WORDY });
  assert.deepEqual([failed.code, failed.stdout], [2, '']);
  assert.match(failed.stderr, /checksum is wrong.*optimize\.modelFolder/);
  assert.deepEqual(readdirSync(join(box.data, 'models/all-MiniLM-L6-v2')), []);

  [requests, damaged] = [0, false];
  assert.match((await box.run(['optimize', '-'], { input: WORDY })).stderr, /downloading.*100%/);
  assert.equal((await box.run(['optimize', '-'], { input: WORDY })).stdout, SHORT);
  assert.equal(requests, 2);
});

test('a missing or damaged model or runtime is named', async (t) => {
  const box = sandbox(t);
  const failure = async (options) => {
    const { code, stderr } = await box.run(['optimize', '-'], { input: WORDY, ...options });
    assert.equal(code, 2);
    return stderr;
  };
  box.configure({ optimize: { modelFolder: box.work } });
  assert.match(await failure(), /the model is not in/);
  copyFileSync(join(MODEL, 'tokenizer.json'), join(box.work, 'tokenizer.json'));
  box.write('model.onnx', 'not a model');
  assert.match(await failure(), /model.onnx is unusable/);

  box.configure({ optimize: { modelFolder: MODEL } });
  const program = [join(box.work, basename(EXECUTABLE))];
  copyFileSync(EXECUTABLE, program[0]);
  assert.match(await failure({ program }), /ONNX Runtime library is missing/);
  const library = readdirSync(join(ROOT, 'native')).find((name) => /onnxruntime\.(so|dylib|dll)$/.test(name));
  writeFileSync(join(box.work, library), 'not a library');
  assert.match(await failure({ program }), /ONNX Runtime did not load/);
});

/** A sandbox whose endpoint is a loopback server. */
async function withEndpoint(t, handler, endpoint) {
  const box = sandbox(t);
  const url = `${await listen(box, handler)}/v1`;
  box.configure({ optimize: { modelFolder: MODEL, endpoint: { url, model: 'small', ...endpoint } } });
  return box;
}

const completion = (content) => JSON.stringify({ choices: [{ message: { role: 'assistant', content } }] });

test("the endpoint's rewrite faces the same checks", async (t) => {
  let asked;
  const handler = async (request, response) => {
    asked = { url: request.url, key: request.headers.authorization, body: await json(request) };
    response.end(completion('```markdown\n# Rules\n\nRun tests before release.\n\nPush to main branch.\n```'));
  };
  const box = await withEndpoint(t, handler, { apiKeyEnv: 'REWRITE_KEY' });
  const { code, text, rejected } = await report(box, ['-'], { input: WORDY, env: { REWRITE_KEY: 'test-key' } });
  assert.deepEqual([asked.url, asked.key, asked.body.model], ['/v1/chat/completions', 'Bearer test-key', 'small']);
  assert.equal(asked.body.messages.at(-1).content, WORDY.trimEnd());
  assert.deepEqual([code, text], [0, '# Rules\n\nRun tests before release.\n\nDo not push to the main branch.\n']);
  assert.match(rejected[0].reason, /negation/);
});

for (const [fault, handler, endpoint, cause] of [
  ['fails', (_, response) => response.writeHead(500).end(), {}, /500/],
  ['hangs', () => {}, { timeoutSeconds: 1 }, /timeout/],
  ['answers with something else', (_, response) => response.end('<html>'), {}, /not a chat completion/],
  ['lacks its key', () => assert.fail('it was called'), { apiKeyEnv: 'UNSET_KEY' }, /not set/],
]) {
  test(`the rules are used when the endpoint ${fault}`, async (t) => {
    const { code, text, notes } = await report(await withEndpoint(t, handler, endpoint), ['-'], { input: WORDY });
    assert.deepEqual([code, text], [0, SHORT]);
    assert.match(notes[0], cause);
  });
}

/** What an async function returns when it is given the library, in a process of its own. */
async function inLibrary(box, use) {
  const library = JSON.stringify(pathToFileURL(join(ROOT, 'bin/addon.js')));
  const script = `import * as library from ${library}; console.log(JSON.stringify(await (${use})(library)));`;
  const { code, stdout, stderr } = await box.run([box.write('use.mjs', script)], { program: [process.execPath] });
  assert.deepEqual([code, stderr], [0, '']);
  return JSON.parse(stdout);
}

test('the library optimises, verifies and compares, several calls at once', async (t) => {
  const box = withModel(t);
  const [optimized, harmful, harmless, strict, cosine] = await inLibrary(box, ({ optimize, verify, similarity }) =>
    Promise.all([
      optimize('Please make sure to run the tests.'),
      verify('if (a < b) run();', 'if (a <= b) run();', { language: 'javascript' }),
      verify('Please do not push.', "Don't push."),
      verify('Please do not push.', "Don't push.", { threshold: 0.999 }),
      similarity('The cat sat on the mat.', 'A cat was sitting on the rug.'),
    ]),
  );
  assert.deepEqual([optimized.text, optimized.tokensAfter], ['Run the tests.', tokens('Run the tests.')]);
  assert.deepEqual(harmful.reasons, ['line 1: the syntax tree changed: `<` became `<=`']);
  assert.deepEqual([harmful.accepted, harmless.accepted, strict.accepted], [false, true, false]);
  assert.ok(Math.abs(cosine - 0.742) < 0.03);
  assert.deepEqual(
    box.events().map(({ mechanism, requested }) => [mechanism, requested]),
    [['optimization', true]],
  );
});

test('the event loop turns while the library works', async (t) => {
  const turns = await inLibrary(withModel(t), async ({ similarity }) => {
    let count = 0;
    const timer = setInterval(() => count++, 1);
    await similarity('Run the tests. '.repeat(500), 'Build the site. '.repeat(500));
    clearInterval(timer);
    return count;
  });
  assert.ok(turns > 10);
});

test('the library rejects with a code', async (t) => {
  const box = sandbox(t, { optimize: { modelFolder: 'nowhere' } });
  const codes = await inLibrary(box, async ({ optimize, verify, similarity }) => {
    const calls = [
      optimize(1),
      optimize('a', { level: 'most' }),
      optimize('a', { levle: 'off' }),
      optimize('a'.repeat(2_000_001)),
      verify('a'),
      verify('a', 'b', { threshold: 2 }),
      similarity('a', '\0'),
      similarity('a', 'b'),
    ];
    return (await Promise.allSettled(calls)).map(({ reason }) => reason instanceof Error && reason.code);
  });
  assert.deepEqual(codes, [...Array(7).fill('SHADOWSHIELD_INVALID_ARGUMENT'), 'SHADOWSHIELD_NO_MODEL']);
});
