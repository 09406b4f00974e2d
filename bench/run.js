'use strict';
const { execFileSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { cpus } = require('node:os');
const { join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { buildFolder, nativeNames } = require('../bin/platform.js');
const { measureAuditSpeed, measureConversations } = require('./audit.js');
const { readCorpus, readOctokit } = require('./corpus.js');
const { measureCorpus, measureScaling } = require('./measure.js');
const { auditSpeedTable, conversationsTable, corpusTables, scalingTable } = require('./print.js');

const USAGE = `Measures the tokens that \`proxy\` saves and the time and memory that it adds, in a scratch data folder.

npm run bench -- [OPTIONS]

  --corpus DIR       Each file under DIR is one tool result, and its folder names its kind
                     (default: bench/corpus and the responses in @octokit/fixtures)
  --scaling          Time and peak memory for one result of 1 MB and of 10 MB, for each kind
  --transcripts DIR  The saving on whole conversations, by replaying the clients' transcripts under DIR
  --audit MB         Time and peak memory of one \`audit\` of this many megabytes of transcripts, which are
                     copies of those under --transcripts, or else are made from the corpus
  --level LEVEL      lossless, balanced (default) or aggressive
  --rounds N         The proxy's times are medians of N rounds (default: 5)
  --files            Also list the tokens of each file
  --json             Print the measurements as JSON

Each figure for the proxy is the difference from the same calls without the proxy. Memory is reported on Linux only.`;

const ROOT = join(__dirname, '..');
const EXECUTABLE = join(buildFolder, nativeNames(process.platform).executable);

/**
 * npm runs a script in the package's folder, and says where the user was.
 * @param {string} path
 */
const fromUser = (path) => resolve(process.env.INIT_CWD ?? '', path);

async function main() {
  const { values: options } = parseArgs({
    options: {
      corpus: { type: 'string' },
      scaling: { type: 'boolean' },
      transcripts: { type: 'string' },
      audit: { type: 'string' },
      level: { type: 'string' },
      rounds: { type: 'string' },
      files: { type: 'boolean' },
      json: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return USAGE;
  const { level = 'balanced', rounds = '5' } = options;
  if (!/^[1-9]\d*$/.test(rounds)) throw new Error('--rounds takes a whole number from 1 up');
  if (options.audit !== undefined && !(Number(options.audit) > 0))
    throw new Error('--audit takes a number of megabytes');
  const samples = options.corpus
    ? readCorpus(fromUser(options.corpus))
    : [...readCorpus(join(__dirname, 'corpus')), ...readOctokit()];
  if (!existsSync(EXECUTABLE)) {
    execFileSync(process.execPath, [join(ROOT, 'scripts/build.js')], { cwd: ROOT, stdio: ['ignore', 2, 2] });
  }

  const setup = { proxy: [EXECUTABLE, 'proxy', '--level', level, '--'], rounds: Number(rounds) };
  const machine = `${cpus().length} × ${cpus()[0]?.model}, ${process.platform} ${process.arch}, Node ${process.version}`;
  console.error(`Level ${level}, o200k_base tokens. ${machine}\n`);
  /** @type {<T>(figures: T, table: (figures: T) => string) => string} */
  const print = (figures, table) => (options.json ? JSON.stringify(figures, null, 2) : table(figures));
  const [auditor, transcripts] = [
    { executable: EXECUTABLE, level },
    options.transcripts && fromUser(options.transcripts),
  ];
  if (options.audit) {
    return print(await measureAuditSpeed(auditor, Number(options.audit), transcripts || samples), auditSpeedTable);
  }
  if (transcripts) return print(await measureConversations(auditor, transcripts), conversationsTable);
  if (options.scaling) return print(await measureScaling(samples, setup), scalingTable);
  return print(await measureCorpus(samples, setup), (figures) => corpusTables(figures, Boolean(options.files)));
}

main().then(console.log, (error) => {
  console.error(`bench: ${error.message}`);
  process.exitCode = 1;
});
