'use strict';
// Finds the shadowshield-mcp executable, and runs its commands.
const { execFile } = require('node:child_process');
const { existsSync } = require('node:fs');
const { homedir } = require('node:os');
const { delimiter, isAbsolute, join } = require('node:path');

const NAME = process.platform === 'win32' ? 'shadowshield-mcp.exe' : 'shadowshield-mcp';

/**
 * Runs a command with no shell, and resolves to its output.
 * @param {string} executable
 * @param {string[]} args
 * @param {string} [cwd]
 * @returns {Promise<string>}
 */
function run(executable, args, cwd) {
  return new Promise((resolve, reject) => {
    const options = { cwd, maxBuffer: 2 ** 26, windowsHide: true };
    const child = execFile(executable, args, options, (error, stdout, stderr) =>
      error ? reject(new Error(stderr.trim().replace(/^shadowshield: /, '') || error.message)) : resolve(stdout),
    );
    child.stdin?.end();
  });
}

/**
 * @param {string} extensionFolder
 * @returns {string[]}
 */
function usualPlaces(extensionFolder) {
  const data = process.env.SHADOWSHIELD_HOME || join(homedir(), '.shadowshield');
  // A relative entry would find a program in whatever project is open.
  const searched = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  // On Windows, npm puts only a batch file on the PATH. The executable is in a package below it.
  const packaged = ['node_modules', 'shadowshield-mcp', 'node_modules', `shadowshield-mcp-win32-${process.arch}`];
  const onPath = searched.flatMap((folder) => [folder, ...(NAME.endsWith('.exe') ? [join(folder, ...packaged)] : [])]);
  return [join(extensionFolder, 'native'), join(data, 'bin'), ...onPath].map((folder) => join(folder, NAME));
}

/**
 * The first executable that has the language server. Rejects with what the user should do.
 * @param {string} configured the setting, which is the only place tried if it is not empty
 * @param {string} extensionFolder
 * @returns {Promise<string>}
 */
async function find(configured, extensionFolder) {
  const places = configured ? [configured.replace(/^~(?=[\\/])/, homedir)] : usualPlaces(extensionFolder);
  const present = places.filter((path) => isAbsolute(path) && existsSync(path));
  for (const path of present) {
    try {
      await run(path, ['lsp', '--help']);
      return path;
    } catch {
      // It is too old or cannot run, and a later one may do.
    }
  }
  const install = 'Run "npm install -g shadowshield-mcp" and "shadowshield-mcp install"';
  if (present.length > 0) throw new Error(`${present[0]} is too old or does not run. ${install} to update it.`);
  if (configured)
    throw new Error(`The setting shadowshield.executable names ${configured}, which is not a file's full path.`);
  throw new Error(
    `shadowshield-mcp was not found. ${install}, or give its path in the setting shadowshield.executable.`,
  );
}

module.exports = { find, run };
