// Every view of the demonstration as `npm start` runs it, with a node that hides small counts.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startShowcase } from '../../demo/showcase/showcase.mjs';
import { startBrowser } from '../support/browser.mjs';
import { among, eventually, openPortal, publicRecords } from './support.mjs';

const settings = { facets: ['wildlife.size'], charts: ['flight_phase', 'speed_knots'] };
const [showcase, browser] = await Promise.all([
  startShowcase({ portal: settings, masking: 'west' }),
  startBrowser(),
]);
after(() => Promise.all([browser.stop(), showcase.stop()]));
const open = (t, search, options) => openPortal(t, browser, showcase.url + search, options);

async function isFinal({ page }) {
  await page.locator('.total .figure:not(.unknown)').waitFor();
  await eventually(() => page.locator('[aria-busy=true]').count(), 0);
}

const cohorts = ['Large', 'Small']
  .map((name) => JSON.stringify({ name, filters: among('wildlife.size', name) }))
  .map((cohort) => `&cohort=${encodeURIComponent(cohort)}`)
  .join('');

for (const [device, width, colorScheme] of [
  ['a desktop', 1280, 'light'],
  ['a phone', 360, 'dark'],
]) {
  test(`on ${device}, axe finds nothing in any view, and none is too wide`, async (t) => {
    const viewport = { width, height: 800 };
    const portal = await open(t, `?percent=row${cohorts}`, { viewport, colorScheme });
    await isFinal(portal);
    const tabs = await portal.page.locator('.tabs a').all();
    assert.equal(tabs.length, 7);
    for (const tab of tabs) {
      await tab.click();
      await isFinal(portal);
      await portal.assertAccessible();
      assert.ok((await portal.page.evaluate(() => document.documentElement.scrollWidth)) <= width);
    }
  });
}

test("every cell's bounds hold its true count, and lie within its column's", async (t) => {
  const portal = await open(t, '?view=table&rows=flight_phase&columns=damage');
  await portal.page.locator('.result[aria-busy=false]').waitFor();
  const columns = (await portal.page.locator('.result thead th').allTextContents()).slice(1);
  const rows = await portal.rows();
  const boundsOf = (text) => {
    const [first, last = first] = text.replaceAll(',', '').match(/\d+/g).map(Number);
    return text.startsWith('fewer') ? [0, first - 1] : [first, last];
  };
  const fits = (label, value = 'No value') => label === 'Total' || label === value;
  const records = publicRecords.nodes.flatMap((node) => node.records);
  for (const [phase, ...cells] of rows) {
    cells.forEach((cell, i) => {
      const { length } = records.filter(
        (r) => fits(phase, r.flight_phase) && fits(columns[i], r.damage),
      );
      const [least, most] = boundsOf(cell);
      assert.ok(
        least <= length && length <= most,
        `${phase}, ${columns[i]}: ${cell} for ${length}`,
      );
      assert.ok(most <= boundsOf(rows.at(-1)[i + 1])[1], `${phase}, ${columns[i]}: ${cell}`);
    });
  }
});

test('a click on a cell leaves the view where it is, although the total above it grows', async (t) => {
  const viewport = { width: 420, height: 900 };
  const portal = await open(t, '?view=table&rows=flight_phase&columns=weekday', { viewport });
  const { page } = portal;
  await page.locator('.result[aria-busy=false]').waitFor();
  const cell = page.getByTitle('Filter to Climb, Monday');
  await cell.scrollIntoViewIfNeeded();
  const boxOf = (selector) => page.locator(selector).boundingBox();
  const [table, headline] = [await boxOf('.result'), await boxOf('.headline')];
  await cell.click();
  await page.getByText('Does not record Weekday').first().waitFor();
  await isFinal(portal);
  assert.ok((await boxOf('.headline')).height > headline.height + 20);
  await eventually(async () => Math.trunc((await boxOf('.result')).y - table.y) || 0, 0);
});
