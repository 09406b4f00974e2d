'use strict';
// Finds this platform's native files: in a checkout's own build, or in the platform package.
const { existsSync } = require('node:fs');
const { dirname, join, resolve } = require('node:path');

const platform = `${process.platform}-${process.arch}${process.platform === 'linux' ? '-gnu' : ''}`;
const platformPackage = `shadowshield-mcp-${platform}`;
/** Where a checkout's own build is. The tests keep theirs apart, so that it never replaces the optimised one. */
const buildFolder = resolve(process.env.SHADOWSHIELD_BUILD_FOLDER || join(__dirname, '..', 'native'));

/**
 * The files of a native build.
 * @param {string} os
 */
function nativeNames(os) {
  const windows = os === 'win32';
  return {
    executable: windows ? 'shadowshield-mcp.exe' : 'shadowshield-mcp',
    addon: 'shadowshield.node',
    runtime: windows ? 'onnxruntime.dll' : `libonnxruntime.${os === 'darwin' ? 'dylib' : 'so'}`,
    runtimeLicense: 'LICENSE-onnxruntime',
  };
}

/**
 * @param {string} name
 * @returns {string}
 */
function nativeFile(name) {
  const built = join(buildFolder, name);
  if (existsSync(built)) return built;
  try {
    return join(dirname(require.resolve(`${platformPackage}/package.json`)), name);
  } catch {
    const message =
      `ShadowShield has no native build for ${platform}. Tried ${built} and the package ${platformPackage}.\n` +
      'Reinstall without --omit=optional, or run "npm install && npm run build" in a checkout, which needs Rust.';
    throw Object.assign(new Error(message), { code: 'SHADOWSHIELD_NO_PLATFORM_PACKAGE' });
  }
}

module.exports = { buildFolder, nativeFile, nativeNames, platform };
