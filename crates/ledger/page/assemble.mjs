// Joins this folder and Chart.js into dashboard.html. After editing the page: node crates/ledger/page/assemble.mjs
import { readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

// A page opened from disk cannot import modules, so these become one. Each comes after those that it imports.
const MODULES = 'format calendar dom charts table breakdowns recent audit preferences price main'.split(' ');
const CHART_JS = '../../../node_modules/chart.js';

/** @param {string} path */
const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8').replaceAll('\r\n', '\n');

/** @returns {string} */
export function assemble() {
  const licence = read(`${CHART_JS}/LICENSE.md`);
  const chart = read(`${CHART_JS}/dist/chart.umd.min.js`).replace(/^\/\/# sourceMappingURL=.*\n?/m, '');
  const code = MODULES.map((name) => read(`${name}.mjs`).replace(/^import [^;]+;\n+/gm, '')).join('\n');
  const scripts = `<script type="module">\n${code}</script>\n<script>\n/*\n${licence}*/\n${chart}</script>`;
  return read('page.html')
    .replace('\n', '\n<!-- Generated from crates/ledger/page by assemble.mjs. Edit the files there. -->\n')
    .replace('<!-- styles -->', () => `<style>\n${read('page.css')}</style>`)
    .replace('<!-- scripts -->', () => scripts);
}

if (realpathSync(process.argv[1]) === fileURLToPath(import.meta.url)) {
  writeFileSync(new URL('../../../dashboard.html', import.meta.url), assemble());
}
