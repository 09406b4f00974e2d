// Figures and dates as words. The page is in English, so its numbers are too.

export const whole = new Intl.NumberFormat('en').format;
export const compact = new Intl.NumberFormat('en', { notation: 'compact' }).format;
export const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' }).format;
export const shortDate = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric' }).format;
export const longDate = new Intl.DateTimeFormat('en', { dateStyle: 'medium' }).format;
export const weekday = new Intl.DateTimeFormat('en', { weekday: 'short' }).format;
export const clock = new Intl.DateTimeFormat('en', { timeStyle: 'short', hourCycle: 'h23' }).format;

/** @type {(part: number, total: number) => string} */
export const percent = (part, total) => (total > 0 ? `${((100 * part) / total).toFixed(1)}%` : '–');

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;

export const MECHANISMS = /** @type {const} */ (['compression', 'dedup', 'optimization']);
export const LABELS = {
  compression: 'Compression',
  dedup: 'Dedup',
  optimization: 'Optimisation',
  untouched: 'Untouched',
  retrieval: 'Retrieval',
};

/** The name that a server's tool list has in the table of tools, and the reason that its events have. */
export const TOOL_DEFINITIONS = '(tool definitions)';
export const TOOL_LIST = 'tool list';
