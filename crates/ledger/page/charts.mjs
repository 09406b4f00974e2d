import { savedOn } from './calendar.mjs';
import { byId } from './dom.mjs';
import { compact, LABELS, MECHANISMS, shortDate, weekday } from './format.mjs';

/** @import { Day } from './calendar.mjs' */

/**
 * A canvas cannot use the style sheet's variables, so it is given what they stand for in this theme.
 * @param {string} name
 */
function colour(name) {
  const probe = document.body.appendChild(document.createElement('i'));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

/**
 * @param {string} id
 * @param {string[]} labels
 * @param {{label: string, data: number[], backgroundColor: string}[]} datasets
 * @param {boolean} stacked
 */
function drawBars(id, labels, datasets, stacked) {
  Chart.getChart(id)?.destroy();
  Chart.defaults.color = colour('muted');
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  const border = { display: false };
  return new Chart(/** @type {HTMLCanvasElement} */ (byId(id)), {
    type: 'bar',
    data: { labels, datasets },
    options: {
      locale: 'en',
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: 'index', intersect: false },
      datasets: { bar: { borderRadius: 3, maxBarThickness: 44 } },
      plugins: { legend: { display: false } },
      scales: {
        x: {
          stacked,
          border,
          grid: { display: false },
          ticks: { maxRotation: 0, maxTicksLimit: 8, autoSkipPadding: stacked ? 12 : 3 },
        },
        y: {
          stacked,
          border,
          grid: { color: colour('line') },
          ticks: { maxTicksLimit: 5, precision: 0, callback: (value) => compact(Number(value)) },
        },
      },
    },
  });
}

/** @param {Day[]} days */
export function drawTrend(days) {
  const datasets = MECHANISMS.map((mechanism) => ({
    label: LABELS[mechanism],
    data: days.map(({ row }) => row?.byMechanism[mechanism] ?? 0),
    backgroundColor: colour(mechanism),
  }));
  const labels = days.map(({ date }) => shortDate(date));
  drawBars('trend', labels, datasets, true);
}

/** @type {(thisWeek: Day[], lastWeek: Day[]) => void} */
export function drawWeeks(thisWeek, lastWeek) {
  const datasets = [
    { label: 'Last week', data: lastWeek.map(savedOn), backgroundColor: colour('sent') },
    { label: 'This week', data: thisWeek.map(savedOn), backgroundColor: colour('compression') },
  ];
  const labels = thisWeek.map(({ date }) => weekday(date).slice(0, 2));
  drawBars('weeks', labels, datasets, false);
}
