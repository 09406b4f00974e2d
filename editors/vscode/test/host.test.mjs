// The packaged extension in a real VS Code host: code-server, driven in Chromium. With UPDATE_SCREENSHOT=1 it also
// takes the README's picture.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { record } from '../../../tests/support/ledger.mjs';
import { handleIn, tokens } from '../../../tests/support/mcp.mjs';
import { modelFolder } from '../../../tests/support/model.mjs';
import { CHROMIUM, QUIET_BROWSER } from '../../../tests/support/programs.mjs';
import { ROOT, sandbox } from '../../../tests/support/sandbox.mjs';

const EXTENSION = join(ROOT, 'editors/vscode');
const WORDY = 'I would like you to please make sure to run the tests prior to a commit.';
const SHORT = 'Run the tests before a commit.';
const RULES = `# Orders service

The service takes orders from the shop and stores them in Postgres.

## Workflow

${WORDY}

Due to the fact that the cache is shared, never clear it during a deploy.

## Layout

Routes are in \`src/routes.ts\`, and \`npm run lint\` checks them.
`;

/** CODE_SERVER, or else conda-forge's build, installed once into the checkout's .cache/. */
function codeServer() {
  const prefix = join(ROOT, '.cache/code-server');
  const program = process.env.CODE_SERVER ?? join(prefix, 'bin/code-server');
  if (!process.env.CODE_SERVER && !existsSync(program)) {
    try {
      execFileSync('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', 'code-server'], {
        stdio: 'inherit',
      });
    } catch (cause) {
      throw new Error('This needs micromamba on the PATH, or the path of code-server in CODE_SERVER.', { cause });
    }
  }
  return program;
}

/** Packs and installs the extension, and opens the sandbox's working folder. */
async function openEditor(box, settings) {
  assert.ok(CHROMIUM, 'This needs Chromium on the PATH, or its path in CHROMIUM.');
  const vsix = execFileSync(process.execPath, [join(EXTENSION, 'build.js'), '--bundle', '--out', box.root]);
  const [program, user] = [codeServer(), join(box.root, 'user')];
  const env = { ...box.env, PATH: [dirname(program), box.env.PATH].join(delimiter), EXTENSIONS_GALLERY: '{}' };
  const folders = ['--user-data-dir', user, '--extensions-dir', join(box.root, 'extensions')];
  execFileSync(program, [...folders, '--install-extension', String(vsix).trim()], { env });
  mkdirSync(join(user, 'User'), { recursive: true });
  writeFileSync(join(user, 'User/settings.json'), JSON.stringify(settings));

  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-workspace-trust'];
  const args = [...folders, ...quiet, '--auth', 'none', '--bind-addr', '127.0.0.1:0'];
  const server = spawn(program, args, { env, detached: true, stdio: ['ignore', 'pipe', 'inherit'] });
  box.defer(() => (process.kill(-server.pid, 'SIGKILL'), once(server, 'exit')));
  const address = await new Promise((resolve, reject) => {
    server.on('exit', () => reject(new Error('code-server ended')));
    createInterface(server.stdout).on(
      'line',
      (line) => line.includes('HTTP server listening') && resolve(line.match(/http:\S+/)[0]),
    );
  });

  const browser = await chromium.launch({ executablePath: CHROMIUM, args: QUIET_BROWSER });
  box.defer(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1000, height: 520 } });
  await page.route(
    (url) => url.hostname !== '127.0.0.1',
    (route) => route.abort(),
  );
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}?folder=${encodeURIComponent(box.work)}`);
  return page;
}

test('the packaged extension in VS Code', async (t) => {
  const box = sandbox(t, { optimize: { modelFolder: modelFolder() } });
  box.write('CLAUDE.md', RULES);
  box.write('src/total.py', 'def total(prices):\n    # Add up the prices.\n    return sum(prices)\n');
  box.write('package.json', '{"scripts": {"lint": "oxlint"}}');
  const page = await openEditor(box, {
    'workbench.startupEditor': 'none',
    'workbench.secondarySideBar.defaultVisibility': 'hidden',
    'chat.disableAIFeatures': true,
    'editor.minimap.enabled': false,
    'files.autoSave': 'off',
    'git.enabled': false,
  });
  const shown = (selector, text) => page.locator(selector, { hasText: text }).first().waitFor();
  const status = (text) => shown('.statusbar-item', text);
  const line = (text) => page.locator('.view-line', { hasText: text }).first();
  async function pick(key, typed, label) {
    await page.keyboard.press(key);
    await page.locator('.quick-input-box input').fill(typed);
    await page.locator('.quick-input-list-entry', { hasText: label }).first().click();
  }
  const command = (title) => pick('F1', `>${title}`, title);
  async function open(name, text) {
    await pick('F1', name, name);
    await line(text).waitFor();
  }

  await t.test('the status bar follows the ledger', async () => {
    await status('0 tokens saved today');
    record(box, { time: Date.now() - 48 * 3600_000 }, { before: 50_000, after: 9000 });
    await status('41,000 tokens saved today');
    record(box, { before: 8000, after: 700 });
    await status('48,300 tokens saved today');
  });

  await t.test('a suggestion appears, and its quick fix applies and undoes', async () => {
    await open('CLAUDE.md', WORDY);
    await page.locator('.squiggly-info').first().waitFor();
    await page.locator('.squiggly-warning').first().waitFor();
    await shown('.codelens-decoration', `of ${tokens(RULES)} tokens in the file`);
    await line(WORDY).click({ position: { x: 40, y: 8 } });
    await page.keyboard.press('Home');
    await page.keyboard.press('Shift+End');
    await status(`${tokens(WORDY)} tokens selected`);
    await page.keyboard.press('Control+.');
    await shown('.action-widget', `Shorten: save ${tokens(WORDY) - tokens(SHORT)} tokens`);
    if (process.env.UPDATE_SCREENSHOT) await page.screenshot({ path: join(EXTENSION, 'screenshot.png') });
    await page.keyboard.press('Enter');
    await line(WORDY).waitFor({ state: 'detached' });
    await page.keyboard.press('Control+s');
    await page.locator('.tab.dirty').waitFor({ state: 'detached' });
    assert.equal(readFileSync(join(box.work, 'CLAUDE.md'), 'utf8'), RULES.replace(WORDY, SHORT));
    await page.keyboard.press('Control+z');
    await line(WORDY).waitFor();
  });

  await t.test('source gets suggestions on request', async () => {
    await open('total.py', 'Add up the prices');
    await command('ShadowShield: Suggest Shorter Wording');
    await shown('.notification-toast', /The suggestions save \d+ tokens/);
    await page.locator('.squiggly-info').first().waitFor();
  });

  await t.test('pause and resume', async () => {
    await command('ShadowShield: Pause');
    await status('saved today, paused');
    await page.locator('.statusbar-item', { hasText: 'paused' }).click();
    await status(/saved today\s*$/);
  });

  await t.test("a handle's original stands beside what was sent", async () => {
    const { stdout, stderr } = await box.run(['compress'], { input: 'INFO worker is waiting for a job\n'.repeat(400) });
    await command('ShadowShield: Compare a Result');
    await page.locator('.quick-input-list-entry', { hasText: handleIn(stdout + stderr) }).click();
    await shown('.tab', 'as it came');
    await shown('.monaco-diff-editor .view-line', 'worker is waiting');
  });

  await t.test('the audit opens as a document', async () => {
    await command('ShadowShield: Audit Token Use');
    await shown('.tab', 'ShadowShield audit');
  });

  await t.test('a missing executable is explained', async () => {
    const settings = JSON.stringify({ 'shadowshield.executable': join(box.root, 'nowhere') });
    mkdirSync(join(box.root, 'user/Machine'), { recursive: true });
    writeFileSync(join(box.root, 'user/Machine/settings.json'), settings);
    await shown('.notification-toast', 'The setting shadowshield.executable names');
  });
});
