'use strict';
// The tool results that are measured, grouped by kind.
const { readdirSync, readFileSync, statSync } = require('node:fs');
const { basename, dirname, extname, join, resolve } = require('node:path');

/** @typedef {{kind: string, name: string, text: string}} Sample */

const UTF8 = new TextDecoder('utf-8', { fatal: true });

/**
 * @param {string} folder
 * @returns {string[]}
 */
function filesUnder(folder) {
  const names = readdirSync(folder).filter((name) => !name.startsWith('.') && name !== 'SOURCES.tsv');
  const paths = names.sort().map((name) => join(folder, name));
  return paths.flatMap((path) => (statSync(path).isDirectory() ? filesUnder(path) : path));
}

/**
 * Each file is one result, and the folder that holds it names its kind.
 * @param {string} folder
 * @returns {Sample[]}
 */
function readCorpus(folder) {
  const samples = filesUnder(resolve(folder)).map((path) => {
    const bytes = readFileSync(path);
    try {
      return { kind: basename(dirname(path)), name: basename(path), text: UTF8.decode(bytes) };
    } catch {
      throw new Error(`${path} is not UTF-8 text`);
    }
  });
  if (!samples.some(({ text }) => text)) throw new Error(`there is no text in ${folder}`);
  return samples;
}

/**
 * The JSON bodies of GitHub's recorded responses, without indentation, as the API sends them.
 * @returns {Sample[]}
 */
function readOctokit() {
  const root = dirname(require.resolve('@octokit/fixtures/package.json'));
  const recordings = filesUnder(join(root, 'scenarios')).filter((path) => path.endsWith('normalized-fixture.json'));
  return recordings.flatMap((path) => {
    /** @type {{response: unknown}[]} */
    const exchanges = JSON.parse(readFileSync(path, 'utf8'));
    const bodies = exchanges.map(({ response }) => response).filter((body) => body && typeof body === 'object');
    const scenario = basename(dirname(path));
    return bodies.map((body, at) => ({ kind: 'octokit', name: `${scenario}-${at}.json`, text: JSON.stringify(body) }));
  });
}

/**
 * The largest sample for each file extension in each kind.
 * @param {Sample[]} samples
 * @returns {Sample[]}
 */
function largestOfEachKind(samples) {
  const growing = samples.filter(({ text }) => text).sort((left, right) => left.text.length - right.text.length);
  const largest = new Map(growing.map((sample) => [sample.kind + extname(sample.name), sample]));
  return samples.filter((sample) => largest.get(sample.kind + extname(sample.name)) === sample);
}

/**
 * Copies of a sample that reach `bytes`, as one result. Their numbers differ, so that they are not mere repeats.
 * @param {Sample} sample
 * @param {number} bytes
 * @returns {string}
 */
function grow({ name, text }, bytes) {
  const isJson = extname(name) === '.json';
  const unit = isJson ? text.trim().replace(/^\[([^]+)\]$/, '$1') : text.replace(/\n?$/, '\n');
  const copies = Array.from({ length: Math.max(1, Math.round(bytes / Buffer.byteLength(unit))) }, (_, copy) =>
    unit.replace(/\b[1-9]\d{2,14}\b/g, (number) => String(Number(number) + copy)),
  );
  return isJson ? `[${copies.join(',')}]` : copies.join('');
}

module.exports = { filesUnder, grow, largestOfEachKind, readCorpus, readOctokit };
