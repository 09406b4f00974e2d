'use strict';
// Each figure compares a session through the proxy with the same session without it.
const { countTokens } = require('gpt-tokenizer/encoding/o200k_base');
const { grow, largestOfEachKind } = require('./corpus.js');
const { runSession } = require('./session.js');

/** @import { Sample } from './corpus.js' */
/** @import { Session } from './session.js' */
/** @typedef {{proxy: string[], rounds: number}} Setup */
/** @typedef {{direct: Session, proxied: Session}} Round */

const SMALL_RESULTS = Array.from({ length: 200 }, (_, n) => `Build ${n} has started.`);
const SCALING_MB = [1, 10];

/** @type {(text: string) => number} */
const tokens = (text) => countTokens(text, { disallowedSpecial: new Set() });
/** @type {(texts: string[]) => number} */
const megabytes = (texts) => Buffer.byteLength(texts.join('')) / 1e6;
/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** @param {number[]} numbers */
function median(numbers) {
  const sorted = [...numbers].sort((left, right) => left - right);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @type {(texts: string[], setup: Setup) => Promise<Round[]>} */
async function runRounds(texts, { proxy, rounds }) {
  const done = [];
  while (done.length < rounds)
    done.push({ direct: await runSession(texts, []), proxied: await runSession(texts, proxy) });
  return done;
}

/** @type {(rounds: Round[], figure: (session: Session) => number) => number} */
const added = (rounds, figure) => median(rounds.map(({ direct, proxied }) => figure(proxied) - figure(direct)));
/** @type {(session: Session) => number[]} */
const times = (session) => session.answers.map(({ ms }) => ms);

/** @type {(rounds: Round[], field: 'idleMb' | 'peakMb') => number | null} */
function memory(rounds, field) {
  const known = rounds.flatMap(({ proxied }) => proxied[field] ?? []);
  return known.length > 0 ? median(known) : null;
}

/**
 * Tokens saved on each sample, and the time and memory that the proxy adds.
 * @param {Sample[]} samples
 * @param {Setup} setup
 */
async function measureCorpus(samples, setup) {
  const texts = samples.map(({ text }) => text);
  const small = await runRounds(SMALL_RESULTS, setup);
  // The first result pays for whatever is loaded on demand, so one goes ahead and is timed apart.
  const first = texts.reduce((longest, text) => (text.length > longest.length ? text : longest));
  const large = await runRounds([first, ...texts], setup);

  const shown = large[0].proxied.answers.slice(1);
  return {
    files: samples.map(({ kind, name, text }, at) => ({
      kind,
      name,
      before: tokens(text),
      after: tokens(shown[at].text),
    })),
    toolListTokens: added(small, ({ tools }) => tokens(JSON.stringify(tools))),
    startMs: added(small, ({ startMs }) => startMs),
    smallCallMs: added(small, (session) => median(times(session))),
    firstLargeMs: added(large, (session) => times(session)[0]),
    msPerMb: added(large, (session) => sum(times(session).slice(1))) / megabytes(texts),
    idleMb: memory(small, 'idleMb'),
    peakMb: memory(large, 'peakMb'),
  };
}

/**
 * The time added to one huge result of each kind, and the proxy's peak memory.
 * @param {Sample[]} samples
 * @param {Setup} setup
 */
async function measureScaling(samples, setup) {
  const rows = [];
  for (const sample of largestOfEachKind(samples)) {
    for (const size of SCALING_MB) {
      const text = grow(sample, size * 1e6);
      const rounds = await runRounds([sample.text, text], setup);
      const addedMs = added(rounds, (session) => times(session)[1]);
      rows.push({
        kind: sample.kind,
        name: sample.name,
        mb: megabytes([text]),
        addedMs,
        peakMb: memory(rounds, 'peakMb'),
      });
    }
  }
  return rows;
}

module.exports = { measureCorpus, measureScaling, sum };
