// The browser's own days up to the moment of viewing, which may be long after the last call.
import { MECHANISMS } from './format.mjs';

/** @typedef {{date: Date, row?: Row}} Day */
/** @typedef {Map<string, Row>} Calendar */

const DAY_MS = 86_400_000;
const COUNTS = /** @type {const} */ (['before', 'after', 'calls', 'shortened', 'retrievals', 'retrievedTokens']);

/** @type {(name: string) => Date} */
export const dateOf = (name) => new Date(`${name}T12:00`);

/** @type {(date: Date) => string} */
const nameOf = (date) => new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);

/** @type {(figures: Figures) => number[]} */
const toNumbers = (figures) => [
  ...COUNTS.map((count) => figures[count]),
  ...MECHANISMS.map((mechanism) => figures.byMechanism[mechanism]),
];

/**
 * Sums lists of numbers, in the order of ../src/timeline.rs.
 * @type {(lists: number[][]) => Figures}
 */
function sumOf(lists) {
  const sums = Array.from({ length: 9 }, (_, at) => lists.reduce((sum, list) => sum + list[at], 0));
  const [before, after, calls, shortened, retrievals, retrievedTokens, compression, dedup, optimization] = sums;
  const byMechanism = { compression, dedup, optimization };
  return { saved: before - after, before, after, calls, shortened, retrievals, retrievedTokens, byMechanism };
}

/**
 * The days with calls, oldest first. Before the timeline begins, they are those of the writer's time zone.
 * @type {(report: Savings) => Calendar}
 */
export function calendarOf({ byDay, timeline }) {
  /** @type {Map<string, number[][]>} */
  const lists = new Map();
  /** @type {(name: string, numbers: number[]) => void} */
  const add = (name, numbers) => void lists.set(name, [...(lists.get(name) ?? []), numbers]);
  for (const row of byDay)
    if (!row.rest && !(timeline?.from && row.name >= timeline.from)) add(row.name, toNumbers(row));
  for (const [start, numbers] of Object.entries(timeline?.quarters ?? {}))
    add(nameOf(new Date(Number(start))), numbers);
  const names = [...lists.keys()].toSorted();
  return new Map(names.map((name) => [name, { name, ...sumOf(lists.get(name) ?? []) }]));
}

/**
 * `count` days, of which the first is `start` days from today.
 * @type {(calendar: Calendar, start: number, count: number) => Day[]}
 */
export function daysFrom(calendar, start, count) {
  const today = new Date();
  return Array.from({ length: count }, (_, index) => {
    const date = new Date(today.getFullYear(), today.getMonth(), today.getDate() + start + index, 12);
    return { date, row: calendar.get(nameOf(date)) };
  });
}

/** @type {(name: string) => number} */
export const daysSince = (name) => Math.round((dateOf(nameOf(new Date())).getTime() - dateOf(name).getTime()) / DAY_MS);

/**
 * This week and the last, from Monday, and how many days of this one have begun.
 * @param {Calendar} calendar
 */
export function twoWeeks(calendar) {
  const begun = new Date().getDay() || 7;
  return { thisWeek: daysFrom(calendar, 1 - begun, 7), lastWeek: daysFrom(calendar, -6 - begun, 7), begun };
}

/** @type {(day: Day) => number} */
export const savedOn = (day) => day.row?.saved ?? 0;

/** @type {(days: Day[]) => Figures} */
export const totalOf = (days) => sumOf(days.flatMap(({ row }) => (row ? [toNumbers(row)] : [])));
