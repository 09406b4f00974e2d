'use strict';
// The commands that need a running server.
const vscode = require('vscode');
const { run } = require('./executable.js');
const { tokens } = require('./status.js');

/**
 * @typedef {object} Connection
 * @property {import('vscode-languageclient/node').LanguageClient} client
 * @property {string} executable
 */

const SCHEME = 'shadowshield';
const HANDLE = /ss:[0-9a-f]{12}/;

/** @type {Map<string, string>} */
const texts = new Map();
let opened = 0;

/**
 * The address of a read-only document with this text, which is never written to disk.
 * @param {string} name
 * @param {string} text
 */
function readOnly(name, text) {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: String(opened++) });
  texts.set(uri.toString(), text);
  return uri;
}

/** @returns {vscode.Disposable} */
function provideTexts() {
  return vscode.Disposable.from(
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: (uri) => texts.get(uri.toString()),
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => texts.delete(uri.toString())),
  );
}

/**
 * Has the server analyse a document from now on.
 * @param {Connection} connection
 * @param {vscode.TextDocument} document
 * @returns {Promise<{ suggestions: number, saved: number }>}
 */
function requestSuggestions({ client }, document) {
  const uri = client.code2ProtocolConverter.asUri(document.uri);
  return client.sendRequest('workspace/executeCommand', { command: 'shadowshield.suggestRewrites', arguments: [uri] });
}

/**
 * The handle under the cursor, or else one that the user picks or types.
 * @param {Connection} connection
 * @returns {Promise<string | undefined>}
 */
async function chooseHandle({ client }) {
  const editor = vscode.window.activeTextEditor;
  const range = editor?.document.getWordRangeAtPosition(editor.selection.active, HANDLE);
  if (range) return editor?.document.getText(range);
  /** @type {{ handle: string, server: string, tool: string, before: number, after: number, time: number }[]} */
  const calls = await client.sendRequest('shadowshield/handles', {});
  const items = calls
    .toSorted((a, b) => b.time - a.time)
    .map(({ handle, server, tool, before, after }) => ({
      label: handle,
      description: `${server} ${tool}: ${before.toLocaleString('en-US')} → ${tokens(after)}`,
    }));
  const other = { label: 'Another handle…', description: '', alwaysShow: true };
  const picked = await vscode.window.showQuickPick([...items, other], { matchOnDescription: true });
  if (picked !== other) return picked?.label;
  const validateInput = (/** @type {string} */ text) => (HANDLE.test(text) ? '' : 'A handle is ss: and 12 hex digits');
  return (await vscode.window.showInputBox({ prompt: 'A handle or its marker', validateInput }))?.match(HANDLE)?.[0];
}

/** @type {Record<string, (connection: Connection) => Promise<unknown>>} */
const COMMANDS = {
  async suggest(connection) {
    const document = vscode.window.activeTextEditor?.document;
    if (!document) throw new Error('Open a file first.');
    const { suggestions, saved } = await requestSuggestions(connection, document);
    const found = suggestions > 0 ? `The suggestions save ${tokens(saved)}.` : 'Nothing here can safely be shortened.';
    void vscode.window.showInformationMessage(found);
  },

  dashboard: ({ executable }) => run(executable, ['dashboard']),

  async audit({ executable }) {
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const progress = { location: vscode.ProgressLocation.Notification, title: 'Auditing your token use' };
    const report = await vscode.window.withProgress(progress, () => run(executable, ['audit'], folder));
    await vscode.window.showTextDocument(readOnly('ShadowShield audit', report));
  },

  pause: ({ executable }) => run(executable, ['pause']),

  resume: ({ executable }) => run(executable, ['resume']),

  async compare(connection) {
    const handle = await chooseHandle(connection);
    if (!handle) return;
    /** @type {{ original: string, shown: string }} */
    const { original, shown } = await connection.client.sendRequest('shadowshield/original', { handle });
    const title = `${handle}: as it came ↔ as the model got it`;
    await vscode.commands.executeCommand('vscode.diff', readOnly('original', original), readOnly('sent', shown), title);
  },
};

module.exports = { COMMANDS, provideTexts, requestSuggestions };
