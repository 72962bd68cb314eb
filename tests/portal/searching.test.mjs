// The portal of `npm start`, used as a visitor would, against a direct count of the records.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startShowcase } from '../../demo/showcase/showcase.mjs';
import { startBrowser } from '../support/browser.mjs';
import { directCount, directMatches } from '../support/direct-count.mjs';
import {
  allOf,
  among,
  directRows,
  eventually,
  linkWith,
  openPortal,
  publicRecords as records,
  written,
} from './support.mjs';

const [showcase, browser] = await Promise.all([startShowcase(), startBrowser()]);
after(() => Promise.all([browser.stop(), showcase.stop()]));
const open = (t, search = '', options) => openPortal(t, browser, showcase.url + search, options);

const large = among('wildlife.size', 'Large');
const from = (fieldName, value) => ({ op: 'gte', content: { fieldName, value } });
const below = (fieldName, value) => ({ op: 'lt', content: { fieldName, value } });

test('ticks and node toggles count rightly, live in the URL, and Back undoes them', async (t) => {
  const portal = await open(t);
  const { page } = portal;
  await portal.agrees(records);
  await portal.box('Wildlife size', 'Large').check();
  await page.getByRole('checkbox', { name: 'South' }).uncheck();

  const request = { filters: large, nodesFilter: ['north', 'west'] };
  await portal.agrees(records, request);
  await eventually(
    () => portal.values('Species'),
    directRows(records, 'wildlife.species', request),
  );
  await eventually(
    () => portal.values('Wildlife size'),
    directRows(records, 'wildlife.size', request),
  );
  assert.match(await portal.standing(), /You left out South/);

  await page.reload();
  await portal.agrees(records, request);
  await page.goBack();
  await portal.agrees(records, { filters: large });
  await portal.button('Remove Wildlife size: Large').click();
  await portal.agrees(records);
  assert.equal(page.url(), showcase.url);
  await page.goBack();
  await eventually(() => portal.box('Wildlife size', 'Large').isChecked(), true);
});

test('a facet finds rare values, and keeps a ticked one in view with its count', async (t) => {
  const portal = await open(t);
  const species = () => portal.values('Species');
  const found = directRows(records, 'wildlife.species', { options: { top: 8, contains: 'hawk' } });
  await portal.page.getByLabel('Search Species').fill('HAWK');
  await eventually(species, found);

  const rare = found.at(-1);
  await portal.box('Species', rare[0]).check();
  await portal.page.getByLabel('Search Species').clear();
  await eventually(species, [...directRows(records, 'wildlife.species'), rare]);
  await portal.facet('Species').getByRole('button', { name: 'Show more' }).click();
  await eventually(species, directRows(records, 'wildlife.species', { options: { top: 40 } }));

  const twice = allOf(among('wildlife.species', rare[0]), among('wildlife.species', 'Coyote'));
  await portal.page.goto(showcase.url + linkWith(twice));
  await eventually(species, [...directRows(records, 'wildlife.species'), rare]);
});

test('dragging over a histogram, and typing dates, select just those records', async (t) => {
  const portal = await open(t);
  const { page } = portal;
  const chart = page.getByRole('region', { name: 'Speed (knots) chart' });
  await chart.locator('[data-certainty=exact]').waitFor();
  await eventually(async () => {
    const { x, y, width, height } = await chart.locator('canvas').boundingBox();
    await page.mouse.move(x + width * 0.4, y + height / 2);
    await page.mouse.down();
    await page.mouse.move(x + width * 0.6, y + height / 2);
    await page.mouse.up();
    return (await portal.chips()).length;
  }, 1);
  const [, start, end] = /: (\d+) to under (\d+)$/.exec((await portal.chips())[0]).map(Number);
  assert.ok(end - start > 20, 'The drag spans several bars.');
  const speed = [from('speed_knots', start), below('speed_knots', end)];
  await portal.agrees(records, { filters: allOf(...speed) });

  const dates = portal.facet('Flight date');
  await dates.getByLabel('From').fill('1995-03-01');
  await dates.getByLabel('To').fill('1999-10-19');
  await dates.getByRole('button', { name: 'Apply' }).click();
  const days = [from('flight_date', '1995-03-01'), below('flight_date', '1999-10-20')];
  const filters = allOf(...speed, ...days);
  await portal.agrees(records, { filters });
  assert.equal((await portal.chips())[1], 'Flight date: 1995-03-01 to 1999-10-19');

  await chart.getByRole('button', { name: 'Show table' }).click();
  const aggregations = { speed_knots: { histogram: { interval: 20 } } };
  const whole = directCount(records, { filters: allOf(...days) }).total;
  const { histogram, missing } = directCount(records, { filters, aggregations }).aggregations
    .speed_knots;
  await eventually(
    async () => (await portal.rows(chart)).map((row) => row.slice(0, 2)),
    histogram.buckets.map(({ key, doc_count }) => [
      `${key} to under ${+key + 20}`,
      `${written(doc_count)} (${((100 * doc_count) / whole).toFixed(1)}%)`.replace('(0.0', '(<0.1'),
    ]),
  );
  assert.match(
    await chart.textContent(),
    RegExp(`${written(missing)} strike reports with no value`),
  );
});

test("the range form keeps a link's bound that is not included", async (t) => {
  const speed = (op, value) => ({ op, content: { fieldName: 'speed_knots', value } });
  const portal = await open(t, linkWith(speed('gt', 140)));
  const form = portal.facet('Speed (knots)');
  assert.equal(await form.getByLabel('Above').inputValue(), '140');
  await form.getByLabel('To', { exact: true }).fill('200');
  await form.getByRole('button', { name: 'Apply' }).click();
  await portal.agrees(records, { filters: allOf(speed('gt', 140), speed('lte', 200)) });
});

test('the range form shows what is in force, and a typed end is included', async (t) => {
  const between = (fieldName, value, more) => ({
    op: 'between',
    content: { fieldName, value, ...more },
  });
  const years = between('flight_date', ['1995', '1999']);
  const dragged = between('speed_knots', [100, 140], { halfOpen: true });
  const portal = await open(t, linkWith(allOf(years, dragged)));
  const inputs = (label) => () =>
    portal
      .facet(label)
      .locator('form input')
      .evaluateAll((all) => all.map(({ value }) => value));
  await eventually(inputs('Flight date'), ['1995-01-01', '1999-12-31']);

  const speed = portal.facet('Speed (knots)');
  await speed.getByLabel('From').clear();
  await speed.getByLabel('From').pressSequentially('99.05');
  await speed.getByLabel('Below').fill('150');
  await speed.getByRole('button', { name: 'Apply' }).click();
  await portal.agrees(records, {
    filters: allOf(
      from('flight_date', '1995-01-01'),
      below('flight_date', '2000-01-01'),
      between('speed_knots', [99.05, 150]),
    ),
  });
  assert.equal((await portal.chips())[1], 'Speed (knots): 99.05 to 150');
  await portal.button('Clear all').click();
  await speed.getByLabel('From').fill('7');
  await portal.page.goBack();
  await eventually(inputs('Speed (knots)'), ['99.05', '150']);
});

test("a link's negation and repeated clauses read rightly, and can be cleared", async (t) => {
  const twice = [among('wildlife.size', 'Large', 'Small'), among('wildlife.size', 'Small')];
  const portal = await open(
    t,
    linkWith(allOf({ op: 'not', content: [among('damage', 'None')] }, ...twice)),
  );
  await eventually(portal.chips, [
    'not (Damage: None)',
    'Wildlife size: Large or Small',
    'Wildlife size: and also Small',
  ]);
  await portal.button('Clear Damage').click();
  await portal.agrees(records, { filters: allOf(...twice) });
  await portal.page.locator('.chip').first().dblclick();
  await eventually(portal.chips, ['Wildlife size: Small']);
});

test('a tick leaves its value under the pointer', async (t) => {
  const portal = await open(t, '', { viewport: { width: 1280, height: 1500 } });
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  const [rarest] = directRows(records, 'damage').at(-1);
  const box = portal.box('Damage', rarest);
  const { y } = await box.boundingBox();
  await box.check();
  await portal.agrees(records, { filters: among('damage', rarest) });
  assert.ok(Math.abs((await box.boundingBox()).y - y) <= 1);
});

test('a field that one node has is put in words, in its facet and the coverage table', async (t) => {
  const portal = await open(t, linkWith(among('weekday', 'Monday')));
  await portal.agrees(records, { filters: among('weekday', 'Monday') });
  const elsewhere = directCount(records, { nodesFilter: ['north', 'south'] }).total;
  await eventually(
    async () => (await portal.values('Weekday')).at(-1),
    ['On nodes without this field', written(elsewhere)],
  );
  assert.match(
    await portal.standing(),
    RegExp(`Not every node records Weekday.* whether ${written(elsewhere)} strike reports`),
  );
  const gap = 'Answered: Does not record weekday, which the filter names.';
  assert.deepEqual(
    (await portal.exported()).filter((row) => row.section === 'node').map((row) => row.note),
    [gap, gap, 'Answered'],
  );

  await portal.page.getByRole('link', { name: 'Field coverage' }).click();
  await portal.page.getByLabel('Only differences').check();
  await eventually(portal.rows, [['Weekday weekday', 'keyword', 'No', 'No', 'Yes']]);
});

test('the records table sorts and pages over all nodes', async (t) => {
  const portal = await open(t, `${linkWith(large)}&view=records`);
  const costs = Object.values(directMatches(records, large))
    .flatMap((found) => found.map((record) => record.cost.total))
    .sort((a, b) => b - a)
    .map(written);
  const shown = async () => (await portal.rows()).map((row) => row.at(-1));
  await portal.page.locator('thead').getByRole('button', { name: 'Total cost' }).click();
  await portal.page.locator('thead').getByRole('button', { name: 'Total cost' }).click();
  await eventually(shown, costs.slice(0, 20));
  await portal.button('Next').click();
  await eventually(shown, costs.slice(20, 40));
  await portal.page.reload();
  await eventually(shown, costs.slice(20, 40));
  assert.match(
    await portal.page.locator('.pager').textContent(),
    RegExp(`21 to 40 of ${costs.length}`),
  );
});

test('text narrows the records, and leaves the counts alone', async (t) => {
  const portal = await open(t, '?view=records');
  await portal.page.getByLabel('Search this list').fill('heron');
  await portal.button('Search').click();
  const herons = records.nodes
    .flatMap((node) => node.records)
    .filter((record) => /heron/i.test(record.wildlife.species));
  await eventually(
    () => portal.page.locator('.pager .figure').allTextContents(),
    [written(herons.length)],
  );
  for (const row of await portal.rows()) assert.match(row[3], /heron/i);
  await portal.agrees(records);
});

test('the export holds the filter, the time, each node and every value', async (t) => {
  const portal = await open(t, linkWith(large));
  await eventually(
    () => portal.values('Species'),
    directRows(records, 'wildlife.species', { filters: large }),
  );
  const rows = await portal.exported();
  const named = (name) => rows.filter((row) => row.name === name);
  const expected = directCount(records, {
    filters: large,
    aggregations: { 'airport.state': { byNode: true } },
  });

  assert.equal(named('filter')[0].value, 'Wildlife size: Large');
  assert.deepEqual(JSON.parse(named('sqon')[0].value), large);
  assert.match(named('time')[0].value, /^\d{4}-\d\d-\d\dT[\d:.]+Z$/);
  assert.equal(named('complete')[0].value, 'yes');
  assert.deepEqual(
    rows.filter((row) => row.section === 'node').map((row) => [row.name, row.value, +row.count]),
    expected.nodes.map(({ name, hits }) => [name, 'OK', hits]),
  );
  assert.deepEqual(
    named('airport.state').map((row) => [row.value, +row.count, +row.West]),
    expected.aggregations['airport.state'].buckets.map((b) => [
      b.key,
      b.doc_count,
      b.byNode.west ?? 0,
    ]),
  );
});

test('a broken link shows its cause and no count', async (t) => {
  const portal = await open(t, '?filters=%7B%22op');
  await eventually(portal.alert, /may have been cut short/);
  for (const [search, cause] of [
    [linkWith({ op: 'and', content: 5 }), /not a SQON filter/],
    [linkWith(among('damag', 'None')), /The link names "damag", which is not a field/],
    ['?node=east', /The link names "east"/],
  ]) {
    await portal.page.goto(showcase.url + search);
    await eventually(portal.alert, cause);
    assert.equal(await portal.total(), 'No count');
    assert.equal(await portal.page.locator('.figure:not(.unknown)').count(), 0);
  }
  await portal.button('Start again').click();
  await portal.agrees(records);
});

test('the keyboard alone filters, and keeps its place', async (t) => {
  const portal = await open(t);
  const { page } = portal;
  const focused = () =>
    page.evaluate(
      () => (document.activeElement.closest('label') ?? document.activeElement).textContent,
    );
  async function tabTo(text) {
    for (let presses = 0; !(await focused()).startsWith(text); presses++) {
      assert.ok(presses < 160, `Tab never reached ${text}.`);
      await page.keyboard.press('Tab');
    }
  }
  await eventually(() => portal.values('Wildlife size'), directRows(records, 'wildlife.size'));
  await tabTo('Large');
  await page.keyboard.press('Space');
  await portal.agrees(records, { filters: large });
  assert.match(await focused(), /^Large/);

  await tabTo('Speed (knots)');
  await page.keyboard.press('Enter');
  await portal.facet('Speed (knots)').getByLabel('From').waitFor();
  await page.keyboard.press('Tab');
  await page.keyboard.type('150\n');
  await portal.agrees(records, { filters: allOf(large, from('speed_knots', 150)) });

  await tabTo('Remove Wildlife size');
  await page.keyboard.press('Enter');
  await eventually(portal.chips, ['Speed (knots): from 150']);
  await page.keyboard.press('Tab');
  assert.match(await focused(), /^Remove Speed/);
  await portal.assertAccessible();
});

test('on a phone nothing overflows, and the facets open in a drawer', async (t) => {
  const phone = { viewport: { width: 340, height: 700 }, hasTouch: true, colorScheme: 'dark' };
  const portal = await open(t, '', phone);
  await portal.button('Filters').tap();
  await portal.box('Wildlife size', 'Large').tap();
  await portal.agrees(records, { filters: large });
  await portal.assertAccessible();
  await portal.button('Done').tap();
  for (const name of ['Records', 'Cross-table', 'Summary', 'Field coverage', 'Overview']) {
    await portal.page.getByRole('link', { name }).tap();
    await portal.page.locator('tbody tr, canvas').first().waitFor();
    assert.equal(await portal.page.evaluate(() => document.documentElement.scrollWidth), 340, name);
  }
});
