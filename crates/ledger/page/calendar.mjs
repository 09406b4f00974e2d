// Local days up to the moment of viewing, which may be long after the last call.

/** @typedef {{date: Date, row?: Row}} Day */

/** @type {(name: string) => Date} */
export const dateOf = (name) => new Date(`${name}T12:00`);

/**
 * `count` days, of which the first is `start` days from today.
 * @type {(report: Savings, start: number, count: number) => Day[]}
 */
export function daysFrom(report, start, count) {
  const rows = new Map(report.byDay.map((row) => [dateOf(row.name).toDateString(), row]));
  const today = new Date();
  return Array.from({ length: count }, (_, index) => {
    const date = new Date(today.getFullYear(), today.getMonth(), today.getDate() + start + index, 12);
    return { date, row: rows.get(date.toDateString()) };
  });
}

/**
 * This week and the last, from Monday, and how many days of this one have begun.
 * @param {Savings} report
 */
export function twoWeeks(report) {
  const begun = new Date().getDay() || 7;
  return { thisWeek: daysFrom(report, 1 - begun, 7), lastWeek: daysFrom(report, -6 - begun, 7), begun };
}

/** @type {(day: Day) => number} */
export const savedOn = (day) => day.row?.saved ?? 0;

/** @type {(days: Day[]) => number} */
export const savedIn = (days) => days.reduce((sum, day) => sum + savedOn(day), 0);
