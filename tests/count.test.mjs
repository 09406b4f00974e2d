import assert from 'node:assert/strict';
import { appendFileSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { tokens } from './support/mcp.mjs';
import { LAUNCHER, ROOT, sandbox } from './support/sandbox.mjs';

const SHORT = 'Answer in one line.\n';
const LONG = 'Größe, 速度 and <|endoftext|> are plain text here.\n\n\tif (a <= b) return 12345;\n'.repeat(20);

function withFiles(t) {
  const box = sandbox(t);
  box.write('short.md', SHORT);
  box.write('long one.md', LONG);
  return box;
}

test('counts agree with another tokenizer library', async (t) => {
  const box = withFiles(t);
  box.write('empty.md', '');
  const { code, stdout } = await box.run(['count', 'short.md', 'empty.md', '-', '--json'], { input: LONG });
  const files = [
    { path: 'short.md', tokens: tokens(SHORT), over: false },
    { path: 'empty.md', tokens: 0, over: false },
    { path: '-', tokens: tokens(LONG), over: false },
  ];
  assert.equal(code, 0);
  assert.deepEqual(JSON.parse(stdout), { files, total: tokens(SHORT) + tokens(LONG), max: null, errors: [] });
});

test('the budget is for each file, and only those over it are named', async (t) => {
  const box = withFiles(t);
  const within = (max) => box.run(['count', 'short.md', 'long one.md', '--max', String(max)]);
  const met = await within(tokens(LONG));
  assert.deepEqual([met.code, met.stderr], [0, '']);
  assert.match(met.stdout, new RegExp(`^ *${tokens(SHORT)}  short.md\n${tokens(LONG)}  long one.md\n\\d+  total\n$`));

  const { code, stderr } = await within(tokens(LONG) - 1);
  assert.equal(code, 1);
  assert.equal(
    stderr,
    `shadowshield: long one.md has ${tokens(LONG)} tokens, 1 over the budget of ${tokens(LONG) - 1}\n`,
  );
});

test('a byte order mark and CRLF do not change the count', async (t) => {
  const box = sandbox(t);
  box.write('windows.md', `\ufeff${LONG.replaceAll('\n', '\r\n')}`);
  assert.equal((await box.run(['count', 'windows.md'])).stdout, `${tokens(LONG)}  windows.md\n`);
});

test('each file that is not text is named with the cause, and the others are still counted', async (t) => {
  const box = withFiles(t);
  box.write('latin1.txt', Buffer.from('café', 'latin1'));
  box.write('data.bin', Buffer.from([1, 0, 0, 0, 2]));
  mkdirSync(join(box.work, 'folder'));
  const { code, stdout, stderr } = await box.run(['count', 'gone.md', 'latin1.txt', 'data.bin', 'folder', 'short.md']);
  assert.deepEqual([code, stdout], [2, `${tokens(SHORT)}  short.md\n`]);
  for (const cause of [/gone\.md.*os error 2/, /latin1\.txt.*UTF-8/, /data\.bin.*binary/, /folder.*os error/]) {
    assert.match(stderr, cause);
  }
});

test(
  'the example fails its npm script once a prompt outgrows the budget',
  { skip: process.platform === 'win32' },
  async (t) => {
    const box = sandbox(t);
    for (const name of ['package.json', 'prompts']) {
      cpSync(join(ROOT, 'examples/token-budget', name), join(box.work, name), { recursive: true });
    }
    // The link that `npm install` would make.
    mkdirSync(join(box.work, 'node_modules/.bin'), { recursive: true });
    symlinkSync(LAUNCHER[1], join(box.work, 'node_modules/.bin/shadowshield-mcp'));
    const npmTest = () => box.run(['test', '--no-update-notifier'], { program: ['npm'] });
    assert.equal((await npmTest()).code, 0);

    appendFileSync(join(box.work, 'prompts/review.md'), LONG);
    const { code, stderr } = await npmTest();
    assert.equal(code, 1);
    assert.match(stderr, /prompts\/review\.md has \d+ tokens, \d+ over the budget of 150/);
  },
);
