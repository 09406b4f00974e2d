// Ledger lines for tests of what reads them.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';

const USUAL = { project: 'shop', client: 'cursor', server: 'github', tool: 'list_issues', mechanism: 'compression' };

/** Appends events, which need only what sets them apart, and strings as they are. */
export function record(box, ...events) {
  const line = (event) =>
    `${JSON.stringify({ v: 1, time: Date.now(), ...USUAL, before: 1000, after: 400, ...event })}\n`;
  mkdirSync(box.data, { recursive: true });
  const lines = events.map((event) => (typeof event === 'string' ? event : line(event)));
  appendFileSync(join(box.data, 'savings-log.jsonl'), lines.join(''));
}

export const statsOf = async (box, options) => JSON.parse((await box.run(['stats', '--json'], options)).stdout);

/** One of each mechanism: 4,000,000 tokens become 1,500,000. */
export const MIXED_EVENTS = [
  { before: 3_000_000, after: 600_000 },
  { mechanism: 'dedup', tool: 'get_issue', before: 300_000, after: 50_000 },
  { mechanism: 'untouched', server: 'files', tool: 'read_file', before: 500_000, after: 500_000 },
  {
    mechanism: 'optimization',
    server: 'shadowshield',
    tool: 'optimize',
    requested: true,
    before: 200_000,
    after: 150_000,
  },
  { mechanism: 'retrieval', charged_to: 'compression', before: 0, after: 200_000 },
];
