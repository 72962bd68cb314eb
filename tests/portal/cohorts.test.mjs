// Building, saving, comparing and downloading cohorts, against the records themselves.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startShowcase } from '../../demo/showcase/showcase.mjs';
import { faults } from '../servers/fault-proxy.mjs';
import { startBrowser } from '../support/browser.mjs';
import {
  allOf,
  among,
  eventually,
  linkWith,
  openPortal,
  publicRecords,
  written,
} from './support.mjs';

// Few facets, since each value of one takes several searches under `has`.
const settings = { facets: ['wildlife.size'], charts: ['flight_phase', 'speed_knots'] };
const [showcase, browser] = await Promise.all([
  startShowcase({ portal: settings }),
  startBrowser(),
]);
after(() => Promise.all([browser.stop(), showcase.stop()]));
const open = (t, search = '', options) => openPortal(t, browser, showcase.url + search, options);

const strikes = publicRecords.nodes.flatMap(({ records }) => records);
const countOf = (test) => strikes.filter(test).length;
const airportsOf = (test) => new Set(strikes.filter(test).map(({ airport }) => airport.name));
const totalIs = (portal, count, noun = 'strike reports') =>
  eventually(portal.total, `${written(count)} ${noun}`);
const withPercent = (part, whole) => `${written(part)} (${((100 * part) / whole).toFixed(1)}%)`;
const rowOf = (portal, label) => async () =>
  (await portal.rows())
    .find(([first]) => first === label)
    ?.slice(1)
    .map((cell) => cell.trim());
const choose = ({ page }, name, label) =>
  page.getByLabel(name, { exact: true }).selectOption({ label });
const isFinal = ({ page }) => page.locator('.result[aria-busy=false]').waitFor();

const isLarge = ({ wildlife }) => wildlife.size === 'Large';
const isAtDawn = ({ time_of_day }) => time_of_day === 'Dawn';
const large = { name: 'Large', filters: among('wildlife.size', 'Large') };
const dawn = { name: 'Dawn', filters: among('time_of_day', 'Dawn') };
const minor = { name: 'Minor', filters: among('damage', 'Minor') };
const comparing = (...cohorts) =>
  cohorts.map((each) => `&cohort=${encodeURIComponent(JSON.stringify(each))}`).join('');

async function assertAccessibleInBoth(portal) {
  for (const colorScheme of ['dark', 'light']) {
    await portal.page.emulateMedia({ colorScheme });
    await portal.assertAccessible();
  }
}

test('a value is excluded with one click, and unknown values count by choice', async (t) => {
  const fast = { op: 'gte', content: { fieldName: 'speed_knots', value: 200 } };
  const portal = await open(t, linkWith(fast));
  const speed = portal.facet('Speed (knots)');
  await speed.getByLabel('Count unknown values too').check();
  await totalIs(
    portal,
    countOf(({ speed_knots = 200 }) => speed_knots >= 200),
  );
  await speed.getByLabel('From').fill('250');
  await speed.getByRole('button', { name: 'Apply' }).click();
  const mayBeFast = ({ speed_knots = 250 }) => speed_knots >= 250;
  await totalIs(portal, countOf(mayBeFast));

  await portal.button('Exclude Large').click();
  await totalIs(
    portal,
    countOf((each) => mayBeFast(each) && !isLarge(each)),
  );
  await portal.box('Wildlife size', 'Large').check();
  const ticked = countOf((each) => mayBeFast(each) && isLarge(each));
  await totalIs(portal, ticked);
  await eventually(
    () => portal.facet('Wildlife size').locator('.value:has(:checked) .percent').textContent(),
    `${((100 * ticked) / countOf(mayBeFast)).toFixed(1)}%`,
  );

  await portal.page.goto(showcase.url + linkWith({ ...among('weekday', 'Monday'), op: 'not-in' }));
  await totalIs(
    portal,
    countOf(({ weekday }) => weekday !== 'Monday'),
  );
  await portal.facet('Weekday').getByLabel('Count unknown values too').uncheck();
  await totalIs(
    portal,
    countOf(({ weekday }) => weekday && weekday !== 'Monday'),
  );
});

test('the editor builds groups and has conditions on an entity, and removes them', async (t) => {
  const portal = await open(t, '?view=cohort');
  const { page } = portal;
  await page.getByRole('radio', { name: 'airports' }).check();
  await totalIs(portal, airportsOf(() => true).size, 'airports');
  async function add(group, field, value, placing = 'by itself') {
    await portal.button('Add a condition').nth(group).click();
    await choose(portal, 'Field', field);
    await page.getByLabel('Value', { exact: true }).fill(value);
    await choose(portal, 'Put it', placing);
    await portal.button('Add').click();
  }
  const [coyote, deer] = ['Coyote', 'White-tailed deer'].map((name) =>
    airportsOf(({ wildlife }) => wildlife.species === name),
  );
  await add(-1, 'Species', 'Coyote', 'in a new “has a record where”');
  await add(-1, 'Species', 'White-tailed deer', 'in a new “has a record where”');
  await totalIs(portal, [...coyote].filter((name) => deer.has(name)).length, 'airports');
  assert.equal(await page.getByRole('radio', { name: 'strike reports' }).isDisabled(), true);

  await page.getByLabel('How the conditions join').first().selectOption('not');
  await totalIs(
    portal,
    airportsOf(() => true).size - new Set([...coyote, ...deer]).size,
    'airports',
  );
  await portal.button('Add a condition').last().click();
  await assertAccessibleInBoth(portal);
  await portal.button('Delete Species: Coyote').click();
  await eventually(portal.chips, ['not (has a record where (Species: White-tailed deer))']);
  await portal.button('Delete Species: White-tailed deer').click();
  await eventually(portal.chips, []);
  assert.equal(new URL(page.url()).searchParams.get('v'), '2');
});

test('cohorts are saved apart for each user, and travel by file', async (t) => {
  const portal = await open(t, `${linkWith(large.filters)}&view=cohort`);
  const { page } = portal;
  const names = () => page.locator('.saved li strong').allTextContents();
  await page.getByLabel('Name for this cohort').fill(' Big <b> ');
  await portal.button('Save').click();
  const file = await portal.saved(portal.button('Download Big <b>'));
  assert.deepEqual(JSON.parse(file), {
    format: 'crosstally-cohorts',
    version: 1,
    cohorts: [{ ...large, name: 'Big <b>' }],
  });
  await portal.button('Delete Big <b>').click();
  await portal.button('Restore the old one').click();
  await page.goto(`${showcase.url}?view=cohort`);
  await portal.button('Open Big <b>').click();
  await totalIs(portal, countOf(isLarge));

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await portal.button('Copy link Big <b>').click();
  await page.getByText('Copied the link to “Big <b>”.').waitFor();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await totalIs(await openPortal(t, browser, link), countOf(isLarge));
  await page.evaluate(() => Object.defineProperty(navigator, 'clipboard', { value: undefined }));
  await portal.button('Copy link Big <b>').click();
  await page.getByText(`The link to “Big <b>” is ${link}`).waitFor();

  await portal.button('Sign in').click();
  await portal.button('Continue as the demo user').click();
  await portal.button('Sign out').waitFor();
  assert.deepEqual(await names(), []);
  const load = (text, encoding) =>
    page.getByLabel('Load a file').setInputFiles({
      name: 'c.json',
      mimeType: 'application/json',
      buffer: Buffer.from(text, encoding),
    });
  await load(`\uFEFF${file.replaceAll('\n', '\r\n')}`);
  await eventually(names, ['Big <b>']);
  await load(file.replace('Large', 'Small'));
  await eventually(names, ['Big <b>', 'Big <b> (2)']);
  for (const [text, cause, encoding] of [
    [file.slice(0, 40), /not a list of cohorts/],
    [file.replace('"version": 1', '"version": 2'), /later version/],
    [file.replace('"op"', '"po"'), /damaged at cohorts.0.filters/],
    [file.replace('Large', 'Très'), /not UTF-8/, 'latin1'],
  ]) {
    await load(text, encoding);
    await eventually(portal.alert, cause);
  }
  assert.equal((await names()).length, 2);
});

test('a cross-table has totals and percentages, exports, and filters on a click', async (t) => {
  const portal = await open(t, '?view=table');
  await choose(portal, 'Rows', 'Time of day');
  await choose(portal, 'Columns', 'Wildlife size');
  await portal.page.getByRole('radio', { name: 'Of rows' }).check();
  const sizes = ['Small', 'Medium', 'Large'];
  const expected = (test) =>
    [
      ...sizes.map((size) => countOf((each) => test(each) && each.wildlife.size === size)),
      countOf(test),
    ].map((count) => withPercent(count, countOf(test)));
  await eventually(rowOf(portal, 'Dawn'), expected(isAtDawn));
  await portal.page.reload();
  await eventually(
    rowOf(portal, 'Total'),
    expected(() => true),
  );
  await isFinal(portal);
  await assertAccessibleInBoth(portal);
  const both = countOf((each) => isAtDawn(each) && isLarge(each));
  const rows = await portal.exported('Export table');
  assert.deepEqual([rows[0]['Time of day'], rows[0].Large], ['Dawn', String(both)]);

  await portal.page.getByTitle('Filter to Dawn, Large').click();
  await totalIs(portal, both);
  await eventually(rowOf(portal, 'Total'), Array(2).fill(withPercent(both, both)));

  await portal.page.goto(
    `${showcase.url}?view=table&rows=flight_date&columns=speed_knots&node=west`,
  );
  await portal.page.getByTitle('Filter to 1999, No value').waitFor();
  await isFinal(portal);
  const cell = portal.page.getByTitle(/^Filter to 1999, 140 to/);
  const shown = (await cell.textContent()).trim();
  await cell.click();
  await eventually(portal.total, `${shown} strike reports`);
});

test('a summary gives n (%) and median (IQR) by group, node and cohort', async (t) => {
  const portal = await open(
    t,
    `?view=summary&field=time_of_day&field=speed_knots${comparing(large, minor)}`,
  );
  function quartiles(records) {
    const speeds = records.flatMap(({ speed_knots }) => speed_knots ?? []).sort((a, b) => a - b);
    const at = (share) => {
      const place = share * (speeds.length - 1);
      const below = speeds[Math.floor(place)];
      return below + (place % 1) * (speeds[Math.ceil(place)] - below);
    };
    return `${at(0.5)} (${at(0.25)}, ${at(0.75)})`;
  }
  const ofSize = (size) => strikes.filter(({ wildlife }) => wildlife.size === size);
  for (const [by, columns] of [
    ['Wildlife size', [strikes, ...['Small', 'Medium', 'Large'].map(ofSize)]],
    ['By node', [strikes, ...publicRecords.nodes.map(({ records }) => records)]],
    ['By saved cohort', [ofSize('Large'), strikes.filter(({ damage }) => damage === 'Minor')]],
  ]) {
    await choose(portal, 'Columns', by);
    await eventually(rowOf(portal, 'Median (IQR)'), columns.map(quartiles));
    await eventually(
      rowOf(portal, 'Dawn'),
      columns.map((records) => withPercent(records.filter(isAtDawn).length, records.length)),
    );
  }
  await isFinal(portal);
  await assertAccessibleInBoth(portal);
  const rows = await portal.exported('Export table');
  assert.equal(rows.find((row) => row.Value === 'Median (IQR)').Large, quartiles(ofSize('Large')));
});

test('an overlap joins records by their fields, and entities by any of their records', async (t) => {
  const portal = await open(t, `?view=overlap${comparing(large, dawn, minor)}`);
  const only = countOf((each) => isLarge(each) && isAtDawn(each) && each.damage !== 'Minor');
  await eventually(rowOf(portal, 'Large and Dawn only'), [written(only)]);
  await isFinal(portal);
  await assertAccessibleInBoth(portal);
  assert.match(
    await portal.saved(portal.button('Save SVG')),
    RegExp(`^<svg xmlns.*>${only}</text>`),
  );

  const has = (content) => ({ op: 'has', content });
  const rare = (name) => among('wildlife.species', name);
  const coyote = { name: 'Coyote', filters: rare('Coyote') };
  const deer = {
    name: 'Deer',
    count: 'airport',
    filters: allOf(has(rare('White-tailed deer')), dawn.filters),
  };
  await portal.page.goto(`${showcase.url}?view=overlap&count=airport${comparing(coyote, deer)}`);
  const [coyotes, deers] = ['Coyote', 'White-tailed deer'].map((name) =>
    airportsOf(({ wildlife }) => wildlife.species === name),
  );
  const shared = [...coyotes].filter((name) => deers.has(name) && airportsOf(isAtDawn).has(name));
  await eventually(rowOf(portal, 'Coyote and Deer'), [String(shared.length)]);
  await eventually(rowOf(portal, 'Coyote only'), [String(coyotes.size - shared.length)]);
  await portal.page.getByRole('radio', { name: 'strike reports' }).check();
  await eventually(portal.alert, /“Deer” asks about the records of each airport/);
});

test('all records download in the chosen columns, or none do', async (t) => {
  // These are more than one page of the download.
  const isMedium = ({ wildlife }) => wildlife.size === 'Medium';
  const portal = await open(
    t,
    `${linkWith(among('wildlife.size', 'Medium'))}&view=records&show=damage`,
  );
  await choose(portal, 'Add a column', 'Total cost (US$)');
  await eventually(async () => (await portal.rows())[0]?.length, 3);
  const rows = await portal.exported('Download all');
  const lines = (each) => each.map(String).sort();
  assert.deepEqual(
    lines(rows.map(Object.values)),
    lines(
      publicRecords.nodes.flatMap(({ name, records }) =>
        records.filter(isMedium).map(({ damage, cost }) => [name, damage, cost.total]),
      ),
    ),
  );
  await assertAccessibleInBoth(portal);
  await portal.page.locator('thead').getByText('Total cost (US$)').click();
  const costs = (await portal.exported('Download all')).map((row) => Number(row['cost.total']));
  assert.deepEqual(
    costs,
    rows.map((row) => Number(row['cost.total'])).sort((a, b) => a - b),
  );

  await portal.page.reload();
  await eventually(async () => (await portal.rows()).length, 20);
  const west = showcase.proxies.get('west');
  t.after(() => west.clear());
  const hold = faults.hold();
  west.inject(hold);
  await portal.button('Download all').click();
  await portal.page.getByRole('progressbar').waitFor();
  await portal.button('Cancel download').press('Enter');
  await portal.page.getByText('Cancelled. No file was saved.').waitFor();
  hold.release();
  west.clear();
  west.inject(faults.respond({ status: 403 }));
  await portal.button('Download all').click();
  await eventually(portal.alert, 'No full answer from West. No file was saved.');
});

test('a chart saves as SVG, and the export has node shares of a number without a value', async (t) => {
  const portal = await open(t);
  const chart = portal.page.getByRole('region', { name: 'Phase of flight chart' });
  await chart.locator('[aria-disabled=false]').waitFor();
  await chart.locator('[data-certainty=exact]').waitFor();
  const climbs = written(countOf(({ flight_phase }) => flight_phase === 'Climb'));
  assert.match(
    await portal.saved(chart.getByText('Save SVG')),
    RegExp(`>Climb<.*?>${climbs}<.*Counts of strike reports`),
  );
  const row = (await portal.exported()).find(
    ({ name, note }) => name === 'speed_knots' && note === 'No value',
  );
  assert.equal(
    +row.West,
    countOf(({ weekday, speed_knots }) => weekday && speed_knots === undefined),
  );

  await portal.page.goto(`${showcase.url}?v=3`);
  await eventually(portal.alert, /later version of the portal/);
});
