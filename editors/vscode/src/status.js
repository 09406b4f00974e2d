'use strict';
// The status bar: the selection's tokens, and today's savings.
const { readdir, stat } = require('node:fs/promises');
const { join } = require('node:path');
const vscode = require('vscode');
const { run } = require('./executable.js');

/** @typedef {import('vscode-languageclient/node').LanguageClient} LanguageClient */

const SELECTION_DELAY_MS = 150;
const MAX_SELECTION_CHARS = 2_000_000;
// The data folder may not exist yet, or be on a disk that cannot be watched, so it is looked at instead.
const LEDGER_POLL_MS = 2000;

/** @param {number} count */
const tokens = (count) => `${count.toLocaleString('en-US')} token${Math.abs(count) === 1 ? '' : 's'}`;

/**
 * @param {LanguageClient} client
 * @returns {vscode.Disposable}
 */
function showSelection(client) {
  const item = vscode.window.createStatusBarItem('selection', vscode.StatusBarAlignment.Right, 101);
  item.name = 'ShadowShield: Selection';
  item.tooltip = 'Counted with o200k_base';
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  async function count() {
    const [own, editor] = [timer, vscode.window.activeTextEditor];
    const ranges = editor?.selections.filter((range) => !range.isEmpty) ?? [];
    const text = ranges.map((range) => editor?.document.getText(range)).join('\n');
    if (!text || text.length > MAX_SELECTION_CHARS) return item.hide();
    const counted = await client.sendRequest('shadowshield/countTokens', { text });
    if (own !== timer) return;
    item.text = `${tokens(Number(counted))} selected`;
    item.show();
  }
  function countSoon() {
    clearTimeout(timer);
    timer = setTimeout(() => count().catch(() => item.hide()), SELECTION_DELAY_MS);
  }
  return vscode.Disposable.from(
    item,
    vscode.window.onDidChangeTextEditorSelection(countSoon),
    vscode.window.onDidChangeActiveTextEditor(countSoon),
    { dispose: () => clearTimeout(timer) },
  );
}

/** The local date, as the ledger names its days. */
function today() {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/**
 * A text that changes when the ledger grows.
 * @param {string} folder
 * @returns {Promise<string>}
 */
async function ledgerState(folder) {
  const logs = (await readdir(folder).catch(() => [])).filter((name) => /^savings.*\.jsonl$/.test(name));
  const sizes = await Promise.all(
    logs.map((name) =>
      stat(join(folder, name)).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  return `${today()} ${logs} ${sizes}`;
}

/**
 * @param {LanguageClient} client
 * @param {string} executable
 * @returns {vscode.Disposable}
 */
function showSavings(client, executable) {
  const item = vscode.window.createStatusBarItem('savings', vscode.StatusBarAlignment.Right, 100);
  item.name = 'ShadowShield: Savings';
  let [seen, saved, isShown] = ['', 0, true];
  async function update() {
    /** @type {{ folder: string, paused: boolean }} */
    const { folder, paused } = await client.sendRequest('shadowshield/status', {});
    const state = await ledgerState(folder);
    if (state !== seen) {
      /** @type {{ byDay: { name: string, saved: number }[] }} */
      const { byDay } = JSON.parse(await run(executable, ['stats', '--json']));
      [seen, saved] = [state, byDay.find((day) => day.name === today())?.saved ?? 0];
    }
    item.text = `$(shield) ${tokens(saved)} saved today${paused ? ', paused' : ''}`;
    item.tooltip = paused ? 'Resume ShadowShield' : 'Open the ShadowShield dashboard';
    item.command = paused ? 'shadowshield.resume' : 'shadowshield.dashboard';
  }
  async function follow() {
    await update().catch((error) => {
      item.text = '$(shield) savings unknown';
      item.tooltip = error.message;
    });
    if (!isShown) return;
    item.show();
    setTimeout(() => isShown && follow(), LEDGER_POLL_MS);
  }
  void follow();
  return vscode.Disposable.from(item, { dispose: () => (isShown = false) });
}

module.exports = { showSavings, showSelection, tokens };
