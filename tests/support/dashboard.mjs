// The dashboard in a real browser.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { record, statsOf } from './ledger.mjs';
import { CHROMIUM, QUIET_BROWSER, needs } from './programs.mjs';
import { sandbox } from './sandbox.mjs';

export const inBrowser = needs(CHROMIUM, 'Chromium');

let browser;
before(async () => (browser = CHROMIUM && (await chromium.launch({ executablePath: CHROMIUM, args: QUIET_BROWSER }))));
after(() => browser?.close());

/** Opens the page in a folder. An error on it, or a request for anything but a file, fails the test. */
export async function open(t, folder, { now, ...options } = {}) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('request', (request) => request.url().startsWith('file:') || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  if (now) await page.clock.setFixedTime(now);
  await page.goto(pathToFileURL(join(folder, 'dashboard.html')).href);
  await page.locator('main > :visible').first().waitFor();
  return page;
}

export async function openWith(t, events, { writerZone, ...options } = {}) {
  const box = sandbox(t);
  record(box, ...events);
  await statsOf(box, { env: { TZ: writerZone ?? options.timezoneId ?? process.env.TZ } });
  return { box, page: await open(t, box.data, options) };
}

const numberIn = (text) => Number(text.replace(/[^\d.-]/g, ''));
export const figures = (page, ...ids) => Promise.all(ids.map(async (id) => numberIn(await page.innerText(`#${id}`))));
const cells = (table) =>
  table.locator('tbody tr').evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
export const tableOf = (page, name) => cells(page.getByRole('table', { name }));

/** Has the page look for new figures now, as it does on coming into view, and waits for what that brings. */
export async function refreshed(page, selector) {
  await page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
  await page.locator(selector).waitFor();
}

/** A test at the width of a desktop and of a phone. The page that it returns must not scroll sideways. */
export function atEachWidth(name, check) {
  for (const width of [1280, 360]) {
    test(`${name} (${width} px)`, inBrowser, async (t) => {
      const page = await check(t, { viewport: { width, height: 800 } });
      assert.equal(await page.evaluate('document.documentElement.scrollWidth'), width);
    });
  }
}
