'use strict';
// Loads the addon.
const { dirname } = require('node:path');
const { nativeFile, nativeNames } = require('./platform.js');

/**
 * The exports that only this package uses. Messages are JSON; null in return means that the message goes on as it is.
 * @typedef {object} Internals
 * @property {(options: unknown) => object} openSession
 * @property {(session: object, line: string) => [toServer: string | null, toClient: string | null]} fromClient
 * @property {(session: object, line: string) => string | null} listRequestBefore
 * @property {(session: object, line: string) => string | null | Promise<string | null>} fromServer
 * @property {() => void} flush
 * @property {(folder: string) => void} setNativeFolder
 */

const file = nativeFile(nativeNames(process.platform).addon);
/** @type {Omit<typeof import('../index'), 'shield'> & Internals} */
const native = require(file);
native.setNativeFolder(dirname(file));

// Calls are counted behind their answers.
process.once('exit', native.flush);

module.exports = native;
