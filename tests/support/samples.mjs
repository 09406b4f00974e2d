// Inputs that several tests need.

/** JSON that compresses well, and loses its nulls. */
export function records(count, salt = 0) {
  const record = (_, id) => ({ id, title: `Entry ${id * 7} of ${salt}`, owner: { login: 'octo' }, closed_at: null });
  return JSON.stringify(Array.from({ length: count }, record), null, 2);
}

/** Text that no compressor recognises. */
export const prose = (lines) =>
  Array.from({ length: lines }, (_, line) => `Sentence ${line} of the essay says a little more about tides.\n`).join(
    '',
  );

/** A test file for `node --test`, with many passing tests and perhaps a failing one. */
export const testSuite = (passing, failure = '') => `
  const { test } = require('node:test');
  for (let n = 0; n < ${passing}; n++) test('parses sample number ' + n, () => {});
  ${failure && `test('rounds totals', () => { throw new Error(${JSON.stringify(failure)}); });`}
`;
