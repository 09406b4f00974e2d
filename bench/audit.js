'use strict';
// Measurements that run `audit`: the saving on whole conversations, and the audit's own speed.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { mkdirSync, mkdtempSync, rmSync, writeFileSync } = require('node:fs');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { sum } = require('./measure.js');
const { megabytesHeld } = require('./session.js');
const { copiedTranscripts, madeTranscripts } = require('./transcripts.js');

/** @typedef {{executable: string, level: string}} Auditor */

const MEMORY_POLL_MS = 100;
const LISTED_TOOLS = 8;

/** @type {<T>(work: (folder: string) => Promise<T>) => Promise<T>} */
async function inScratchFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'shadowshield-bench-'));
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
}

/**
 * @param {Auditor} auditor
 * @param {string} transcripts
 * @param {string} home A scratch folder
 * @returns {Promise<{audit: import('../index').Audit, seconds: number, peakMb: number | null}>}
 */
async function runAudit({ executable, level }, transcripts, home) {
  writeFileSync(join(home, 'config.json'), JSON.stringify({ level }));
  const env = { ...process.env, HOME: home, USERPROFILE: home, SHADOWSHIELD_HOME: home };
  const started = performance.now();
  const child = spawn(executable, ['audit', '--json', transcripts], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  let peakMb = /** @type {number | null} */ (null);
  // A process that has ended, but whose end is not yet known here, has no size.
  const poll = setInterval(() => (peakMb = megabytesHeld(child.pid, 'VmHWM') || peakMb), MEMORY_POLL_MS);
  const exited = once(child, 'exit').finally(() => clearInterval(poll));
  const [output, [code]] = await Promise.all([text(child.stdout), exited]);
  if (code !== 0) throw new Error('the audit failed');
  const audit = JSON.parse(output);
  if (audit.configError) throw new Error(audit.configError);
  return { audit, seconds: (performance.now() - started) / 1000, peakMb };
}

/**
 * The result tokens that the engine leaves out of some conversations, for the largest tools and for all.
 * @param {Auditor} auditor
 * @param {string} transcripts
 */
async function measureConversations(auditor, transcripts) {
  const { audit } = await inScratchFolder((home) => runAudit(auditor, transcripts, home));
  const { conversations, byTool, resultTokens, wouldSave, forecast, bill } = audit;
  const tools = byTool.map(({ name, calls, resultTokens, wouldSave }) => ({ name, calls, resultTokens, wouldSave }));
  return {
    conversations,
    tools: tools.sort((left, right) => right.resultTokens - left.resultTokens).slice(0, LISTED_TOOLS),
    total: { name: 'all', calls: sum(byTool.map(({ calls }) => calls)), resultTokens, wouldSave },
    billShare: bill.tokens > 0 ? forecast.share : null,
  };
}

/**
 * @param {Auditor} auditor
 * @param {number} mb
 * @param {string | import('./corpus.js').Sample[]} source A folder of transcripts to copy, or results to make some from
 */
const measureAuditSpeed = (auditor, mb, source) =>
  inScratchFolder(async (home) => {
    const folder = join(home, 'transcripts');
    mkdirSync(folder);
    let bytes = 0;
    for (const transcript of typeof source === 'string' ? copiedTranscripts(source) : madeTranscripts(source)) {
      writeFileSync(join(folder, `${bytes}.jsonl`), transcript);
      bytes += Buffer.byteLength(transcript);
      if (bytes >= mb * 1e6) break;
    }
    const { audit, seconds, peakMb } = await runAudit(auditor, folder, home);
    return { mb: bytes / 1e6, conversations: audit.conversations, resultTokens: audit.resultTokens, seconds, peakMb };
  });

module.exports = { measureAuditSpeed, measureConversations };
