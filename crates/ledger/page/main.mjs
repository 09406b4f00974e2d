import { showAudit } from './audit.mjs';
import { fillDays, showBreakdowns } from './breakdowns.mjs';
import { calendarOf, dateOf, daysFrom, daysSince, totalOf, twoWeeks } from './calendar.mjs';
import { drawTrend, drawWeeks } from './charts.mjs';
import { byId, element, show, withCode } from './dom.mjs';
import { counted, dollars, longDate, percent, weekday, whole } from './format.mjs';
import { rangeInput, watchPreferences } from './preferences.mjs';
import { currentPrice, watchPrice } from './price.mjs';
import { showRecent } from './recent.mjs';

/** @import { Calendar } from './calendar.mjs' */

const REFRESH_MS = 3000;
/** The least and the most days that the chart of all time has. */
const [FEWEST_DAYS, MOST_DAYS] = [7, 400];
const SCRIPTS = /** @type {const} */ ([
  ['shadowshieldReport', 'dashboard-data.js'],
  ['shadowshieldStatus', 'ledger/status.js'],
  ['shadowshieldAudit', 'ledger/audit.js'],
]);

/** @param {Status | undefined} status */
function showStatus(status) {
  /** @type {(title: string, ...text: (Node | string)[]) => HTMLElement} */
  const warning = (title, ...text) =>
    element('section', 'card warning', element('h2', '', title), element('p', '', ...text));
  const warnings = [];
  if (status?.configError)
    warnings.push(warning('Nothing is shortened until config.json is fixed', status.configError));
  if (status?.paused || status?.pausedServers.length) {
    const title = status.paused ? 'ShadowShield is paused' : `Paused: ${status.pausedServers.join(', ')}`;
    warnings.push(warning(title, ...withCode('Results pass unchanged until you run `shadowshield-mcp resume`.')));
  }
  byId('status').replaceChildren(...warnings);
}

/** @param {Figures} figures */
function showTotals({ saved, before, after, calls, byMechanism }) {
  const price = currentPrice();
  show('saved', saved);
  show('share', before > 0 ? `${percent(Math.abs(saved), before)} ${saved < 0 ? 'more' : 'fewer'}` : '', saved < 0);
  show('before', before);
  show('after', after);
  show('calls', counted(calls, 'call'));
  show('money', price === undefined ? '–' : dollars((saved * price) / 1e6), saved < 0);
  for (const [part, tokens] of Object.entries({ ...byMechanism, sent: after })) {
    show(part, tokens);
    byId(`${part}-bar`).hidden = tokens <= 0;
    byId(`${part}-bar`).style.flexGrow = String(tokens);
  }
}

/** @type {(report: Savings, calendar: Calendar, since: string) => void} */
function showRange(report, calendar, since) {
  const chosen = Number(rangeInput.value);
  const count = chosen || Math.min(Math.max(daysSince(since) + 1, FEWEST_DAYS), MOST_DAYS);
  const days = daysFrom(calendar, 1 - count, count);
  const total = totalOf(days);
  showTotals(chosen ? total : report);
  show('range-total', `${whole(total.saved)} in ${count} days`, total.saved < 0);
  drawTrend(days);
  fillDays(days.flatMap((day) => day.row ?? []).toReversed());
}

/** @param {Calendar} calendar */
function showWeeks(calendar) {
  const { thisWeek, lastWeek, begun } = twoWeeks(calendar);
  show('this-week', totalOf(thisWeek).saved);
  show('last-week', totalOf(lastWeek).saved);
  // A week that has just begun is compared with as many days of the last.
  const byThisDay = totalOf(lastWeek.slice(0, begun)).saved;
  const change = totalOf(thisWeek).saved - byThisDay;
  const difference = change === 0 ? 'The same as' : `${whole(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than`;
  show('week-change', `${difference} the ${whole(byThisDay)} saved by ${weekday(new Date())} last week`);
  drawWeeks(thisWeek, lastWeek);
}

/** @param {Savings} report */
function showFacts(report) {
  show('kept-out', report.keptOut.saved);
  show('requested', report.requested.saved);
  show('retrievals', counted(report.retrievals, 'time'));
  show('retrieval-cost', `originals that the model fetched, for ${counted(report.retrievedTokens, 'token')}`);
}

function render() {
  const report = globalThis.shadowshieldReport;
  showStatus(globalThis.shadowshieldStatus);
  showAudit(globalThis.shadowshieldAudit);
  byId('empty').hidden = report?.since !== null;
  byId('report').hidden = byId('since').hidden = !report?.since;
  byId('skipped').hidden = !report?.skippedLines;
  show('skipped', `${counted(report?.skippedLines ?? 0, 'unreadable line')} skipped in savings-log.jsonl.`);
  if (!report?.since) return;
  const calendar = calendarOf(report);
  const [since] = report.byDay[0].rest ? [report.since] : calendar.keys();
  show('since', `since ${longDate(dateOf(since))}`);
  showRange(report, calendar, since);
  showWeeks(calendar);
  showFacts(report);
  showBreakdowns(report);
  showRecent(report.recent);
}

/**
 * A page opened from disk may not fetch a file, but it may load a script.
 * @param {(typeof SCRIPTS)[number]} source
 * @returns {Promise<void>}
 */
function load([variable, path]) {
  const previous = globalThis[variable];
  const script = Object.assign(document.createElement('script'), { src: `${path}?${Date.now()}` });
  return new Promise((resolve) => {
    function settled() {
      // A script that is gone or empty has set nothing: its figures were erased.
      if (globalThis[variable] === previous) globalThis[variable] = undefined;
      script.remove();
      resolve();
    }
    script.addEventListener('load', settled);
    script.addEventListener('error', settled);
    document.head.append(script);
  });
}

let rendered = '';

async function refresh() {
  await Promise.all(SCRIPTS.map(load));
  byId('missing').hidden = Boolean(globalThis.shadowshieldReport);
  // Drawing again would drop a selection or a tooltip, so it waits for new figures or a new day.
  const state = JSON.stringify([SCRIPTS.map(([variable]) => globalThis[variable]), new Date().toDateString()]);
  if (state !== rendered) render();
  rendered = state;
}

watchPrice(render);
watchPreferences(render);
refresh();
const refreshIfSeen = () => document.hidden || refresh();
setInterval(refreshIfSeen, REFRESH_MS);
document.addEventListener('visibilitychange', refreshIfSeen);
