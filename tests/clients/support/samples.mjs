// Inputs that the real clients are given.
import { fileURLToPath } from 'node:url';

export const SHOP = { command: process.execPath, args: [fileURLToPath(new URL('shop-server.mjs', import.meta.url))] };

export const orders = (count) =>
  Array.from({ length: count }, (_, id) => ({
    id,
    customer: `Customer ${(id * 7919) % 1009}`,
    status: ['paid', 'packed', 'shipped'][id % 3],
    total_cents: (id * 3571) % 90_001,
  }));

export const FAILURE = 'ERROR payment gateway refused the connection';

/** Routine entries, with one failure in the middle. */
export function serviceLog(count) {
  const time = (second) => new Date(Date.UTC(2026, 0, 5, 9, 0, second)).toISOString();
  const message = (at) => (at === count >> 1 ? FAILURE : `INFO served GET /health status=200 in ${10 + (at % 9)}ms`);
  return Array.from({ length: count }, (_, at) => `${time(at)} ${message(at)}\n`).join('');
}

/** A source file whose lines all differ. */
export const sourceFile = (lines) =>
  Array.from(
    { length: lines },
    (_, at) => `export const rate${at + 1} = scale(${(at * 37) % 101}, 'tier ${at}');\n`,
  ).join('');
