import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { directMatches } from '../../support/direct-count.mjs';
import { bundle } from '../build-examples.mjs';
import { isIn, settles, textsOf } from '../stage.mjs';

export function arrangerCases(stage) {
  const damageOn = (page) => textsOf(page, '[data-fieldname=damage] .bucket-item');
  const damageOf = (request) =>
    stage
      .buckets('damage', request)
      .slice(0, 5)
      .map(({ key, doc_count }) => `${key} ${doc_count.toLocaleString('en-US')}`);

  /** A chart shows a count only in the tooltip of its bar. */
  async function longestBar(page, id) {
    await page.mouse.move(0, 0);
    await page
      .locator(`#${id} rect[focusable]`)
      .last()
      .hover({ timeout: 2000 })
      .catch(() => {});
    const outsideSvg = await textsOf(page, `#${id} svg ~ div`);
    return Number(/([\d,]+)\D*$/.exec(outsideSvg.join())?.[1].replace(',', ''));
  }

  test('facets, charts and the table show the whole network, and filter it', async () => {
    const { page } = await stage.open('/examples/arranger/');
    await settles(() => damageOn(page), damageOf());
    await settles(() => longestBar(page, 'phases'), stage.buckets('flight_phase')[0].doc_count);

    await page.getByLabel('Select Large').click();
    const filters = isIn('wildlife.size', 'Large');
    await settles(() => damageOn(page), damageOf({ filters }));
    const records = Object.values(directMatches(stage.dataset, filters)).flat();
    const slow = records.filter(({ speed_knots }) => speed_knots < 150).length;
    const fast = records.filter(({ speed_knots }) => speed_knots >= 150).length;
    await settles(() => longestBar(page, 'speeds'), Math.max(slow, fast));

    const heading = page.getByRole('columnheader', { name: 'Cost Total' });
    const shown = async () =>
      (await textsOf(page, 'td[data-accessor="cost.total"]')).map((text) =>
        Number(text.replaceAll(',', '')),
      );
    const costs = records.map(({ cost }) => cost.total).sort((a, b) => b - a);
    await heading.click();
    await settles(shown, costs.slice(-20).reverse());
    await heading.click();
    await settles(shown, costs.slice(0, 20));
    assert.equal(await page.textContent('#status'), '');
    await stage.screenshot(page, 'arranger');
  });

  test('without onStatus, the table shows no total until every node is back', async () => {
    await bundle({
      entryPoints: ['tests/integrations/table-page.jsx'],
      outfile: `${stage.folder}/table.js`,
    });
    const { page } = await stage.open('/');
    await page.evaluate(() => import('/examples/table.js').then(() => {}));
    const total = async () => /of ([\d,]+)|Loading/.exec(await page.textContent('article'))?.[0];
    await settles(total, 'of 10,000');

    stage.west.inject(faults.respond({ status: 500 }));
    const filterBy = (size) =>
      page.evaluate((sqon) => globalThis.setSQON(sqon), { op: 'and', content: [size] });
    await filterBy(isIn('wildlife.size', 'Large'));
    await settles(total, 'Loading');
    await page.evaluate(() => globalThis.federation.health());
    assert.equal(await total(), 'Loading');
    await stage.screenshot(page, 'arranger-withheld');

    const filters = isIn('wildlife.size', 'Small');
    await filterBy(filters);
    stage.west.clear();
    await page.evaluate(() => globalThis.federation.retry());
    await settles(total, `of ${stage.count({ filters }).total.toLocaleString('en-US')}`);
  });

  test('a failed node is named above the counts of the rest', async () => {
    stage.west.inject(faults.respond({ status: 500 }));
    const { page } = await stage.open('/examples/arranger/');
    await settles(() => damageOn(page), damageOf({ nodesFilter: ['north', 'south'] }));
    assert.match(await page.textContent('#status'), /incomplete\. West: /);
  });
}
