import { dateOf, daysFrom, savedIn, twoWeeks } from './calendar.mjs';
import { drawTrend, drawWeeks } from './charts.mjs';
import { byId, show } from './dom.mjs';
import { counted, dollars, longDate, percent, whole } from './format.mjs';
import { priceInput, rangeInput, watchPreferences } from './preferences.mjs';
import { addBreakdown, fillFigures, fillRecent } from './tables.mjs';

const REFRESH_MS = 3000;
const breakdowns = /** @type {const} */ (['Project', 'Client', 'Server', 'Tool']).map(addBreakdown);

/** @param {Savings} report */
function showTotals(report) {
  const { saved, before, after, byMechanism } = report;
  show('saved', saved);
  show('share', before > 0 ? `${percent(Math.abs(saved), before)} ${saved < 0 ? 'more' : 'fewer'}` : '', saved < 0);
  show('before', before);
  show('after', after);
  show('calls', counted(report.calls, 'call'));
  show('money', priceInput.validity.valid ? dollars((saved * priceInput.valueAsNumber) / 1e6) : '–', saved < 0);
  for (const [part, tokens] of Object.entries({ ...byMechanism, sent: after })) {
    show(part, tokens);
    byId(`${part}-bar`).hidden = tokens <= 0;
    byId(`${part}-bar`).style.flexGrow = String(tokens);
  }
  show('kept-out', report.keptOut.saved);
  show('requested', report.requested.saved);
  show('retrievals', counted(report.retrievals, 'time'));
  show('retrieval-cost', `${counted(report.retrievedTokens, 'token')}, already subtracted`);
}

/** @param {Savings} report */
function showTrend(report) {
  const count = Number(rangeInput.value);
  const days = daysFrom(report, 1 - count, count);
  drawTrend(days);
  fillFigures(byId('days'), 'Day', days.flatMap((day) => day.row ?? []).toReversed());
}

/** @param {Savings} report */
function showWeeks(report) {
  const { thisWeek, lastWeek, begun } = twoWeeks(report);
  show('this-week', savedIn(thisWeek));
  show('last-week', savedIn(lastWeek));
  // A week that has just begun is compared with as many days of the last.
  const change = savedIn(thisWeek) - savedIn(lastWeek.slice(0, begun));
  const difference = change === 0 ? 'The same as' : `${whole(Math.abs(change))} ${change < 0 ? 'less' : 'more'} than`;
  show('week-change', `${difference} by this day last week`);
  drawWeeks(thisWeek, lastWeek);
}

function render() {
  const report = globalThis.shadowshieldReport;
  byId('empty').hidden = report?.calls !== 0;
  byId('report').hidden = !report?.calls;
  byId('skipped').hidden = !report?.skippedLines;
  if (!report) return;
  show('since', report.since ? `since ${longDate(dateOf(report.since))}` : '');
  show('skipped', `${counted(report.skippedLines, 'unreadable line')} skipped in savings-log.jsonl.`);
  if (report.calls === 0) return;
  showTotals(report);
  showTrend(report);
  showWeeks(report);
  for (const fillBreakdown of breakdowns) fillBreakdown(report);
  fillRecent(report.recent);
}

let rendered = '';

/** A page opened from disk may not fetch a file, but it may load a script. */
function refresh() {
  const script = Object.assign(document.createElement('script'), { src: `dashboard-data.js?${Date.now()}` });
  function settled() {
    script.remove();
    byId('missing').hidden = Boolean(globalThis.shadowshieldReport);
    // Drawing again would drop a selection or a tooltip, so it waits for new figures or a new day.
    const state = JSON.stringify([globalThis.shadowshieldReport, new Date().toDateString()]);
    if (state !== rendered) render();
    rendered = state;
  }
  script.addEventListener('load', settled);
  script.addEventListener('error', settled);
  document.head.append(script);
}

watchPreferences(render);
refresh();
const refreshIfSeen = () => document.hidden || refresh();
setInterval(refreshIfSeen, REFRESH_MS);
document.addEventListener('visibilitychange', refreshIfSeen);
