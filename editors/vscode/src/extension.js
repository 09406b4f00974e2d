'use strict';
// A thin client of `shadowshield-mcp lsp`, which decides what is a prompt and what to suggest.
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');
const { COMMANDS, provideTexts, requestSuggestions } = require('./commands.js');
const { find } = require('./executable.js');
const { showSavings, showSelection } = require('./status.js');

/** @typedef {import('./commands.js').Connection & { views: vscode.Disposable }} Running */

const PROSE = ['markdown', 'plaintext', 'prompt', 'instructions', 'chatagent', 'skill'];
const SOURCE = ['javascript', 'javascriptreact', 'typescript', 'typescriptreact', 'python', 'rust', 'go'];
const SELECTOR = [
  ...['file', 'untitled'].flatMap((scheme) => [...PROSE, ...SOURCE].map((language) => ({ scheme, language }))),
  { scheme: 'file', pattern: '**/{*.mdc,.cursorrules,.windsurfrules,.clinerules,.rules}' },
];

/** @type {Promise<Running> | undefined} */
let running;

const settings = () => vscode.workspace.getConfiguration('shadowshield');

/**
 * @param {string} extensionFolder
 * @returns {Promise<Running>}
 */
async function start(extensionFolder) {
  const executable = await find(settings().get('executable', ''), extensionFolder);
  const server = { command: executable, args: ['lsp'] };
  const client = new LanguageClient('shadowshield', 'ShadowShield', server, {
    documentSelector: SELECTOR,
    // The server gives its counts in two forms, for editors that show only one.
    middleware: { provideInlayHints: () => [] },
  });
  await client.start();

  /** @param {vscode.TextDocument} document */
  function includeIfListed(document) {
    /** @type {string[]} */
    const patterns = settings().get('promptFiles', []);
    if (!patterns.some((pattern) => vscode.languages.match({ pattern }, document))) return;
    requestSuggestions({ client, executable }, document).catch((error) => client.warn(error.message, undefined, false));
  }
  vscode.workspace.textDocuments.forEach(includeIfListed);
  const opening = vscode.workspace.onDidOpenTextDocument(includeIfListed);
  const views = vscode.Disposable.from(showSelection(client), showSavings(client, executable), opening);
  return { client, executable, views };
}

async function deactivate() {
  const stopping = running;
  running = undefined;
  const stopped = await stopping?.catch(() => undefined);
  stopped?.views.dispose();
  await stopped?.client.dispose().catch(() => {});
}

/** @param {unknown} error */
const messageOf = (error) => `ShadowShield: ${error instanceof Error ? error.message : error}`;

/** @param {unknown} error */
async function explainFailedStart(error) {
  const choice = await vscode.window.showErrorMessage(messageOf(error), 'Try Again', 'Open Settings');
  if (choice === 'Try Again') await vscode.commands.executeCommand('shadowshield.restart');
  if (choice === 'Open Settings') await vscode.commands.executeCommand('workbench.action.openSettings', 'shadowshield');
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  function restart() {
    running = deactivate().then(() => start(context.extensionPath));
    running.catch(explainFailedStart);
  }
  for (const [name, command] of Object.entries(COMMANDS)) {
    const report = (/** @type {unknown} */ error) => void vscode.window.showErrorMessage(messageOf(error));
    const execute = () =>
      running?.then(
        (connection) => command(connection).catch(report),
        (error) => void explainFailedStart(error),
      );
    context.subscriptions.push(vscode.commands.registerCommand(`shadowshield.${name}`, execute));
  }
  context.subscriptions.push(
    provideTexts(),
    vscode.commands.registerCommand('shadowshield.restart', restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration('shadowshield') && restart()),
  );
  restart();
}

module.exports = { activate, deactivate };
