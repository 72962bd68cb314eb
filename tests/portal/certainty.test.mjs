// Bounds, causes and one moment on the page, and what Back may restore.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { documentType, nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { startProvider } from '../../demo/showcase/provider.mjs';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { faults, startFaultProxy } from '../servers/fault-proxy.mjs';
import { startBrowser } from '../support/browser.mjs';
import { among, eventually, linkWith, openPortal, scratchFolder } from './support.mjs';

const site = scratchFolder();
const [browser] = await Promise.all([
  startBrowser({ folders: { '/portal': site }, backForwardCache: true }),
  bundlePortal(site),
]);
after(() => browser.stop());

const fields = { sex: 'keyword', stage: 'keyword', code: 'keyword' };
const donors = (count) =>
  Array.from({ length: count }, (_, i) => ({
    sex: i % 2 ? 'Male' : 'Female',
    stage: `Stage ${i % 3}`,
    code: `C${i}`,
  }));
const nodeOfDonors = (count) => nodeOf(fields, donors(count));

/** Publishes the portal over one node behind a fault proxy, and opens it. */
async function publish(t, nodeFor, { portal, node, entities } = {}) {
  const server = await serveGraphql(nodeFor);
  const proxy = await startFaultProxy(`${server.origin}/graphql`);
  t.after(() => Promise.all([proxy.stop(), server.stop()]));
  const remoteNodes = [
    { displayName: 'Lyon', documentType, graphqlUrl: proxy.url, records: true, ...node },
  ];
  const settings = { facets: ['sex'], charts: ['sex'], ...portal };
  writeFileSync(
    join(site, 'network.json'),
    JSON.stringify({ portal: settings, entities, remoteNodes }),
  );
  return { proxy, open: (search = '') => openPortal(t, browser, `/portal/${search}`) };
}

const sumOf = (rows) => rows.reduce((sum, [, count]) => sum + Number(count), 0);

test('after records are added, all numbers move together', async (t) => {
  let served = await nodeOfDonors(12);
  const portal = await (await publish(t, () => served)).open();
  const { page } = portal;
  await eventually(async () => sumOf(await portal.values('Sex')), 12);
  assert.match(await page.locator('.counted').textContent(), /^Counted \d+ \w+ \d{4}/);

  served = await nodeOfDonors(18);
  await portal.button('Stage').click();
  const numbers = async () => [
    await portal.total(),
    sumOf(await portal.values('Sex')),
    sumOf(await portal.values('Stage')),
  ];
  await eventually(numbers, ['18 records', 18, 18]);

  await portal.button('Code').click();
  await portal.button('Show more').waitFor();
  served = await nodeOfDonors(24);
  await page.getByLabel('Search Code').fill('C23');
  await eventually(() => portal.values('Code'), [['C23', '1']]);
  assert.deepEqual(await numbers(), ['24 records', 24, 24]);

  served = await nodeOfDonors(30);
  await page.getByRole('link', { name: 'Records' }).click();
  await eventually(() => page.locator('.pager [role=status]').textContent(), '1 to 20 of 30');
  await eventually(numbers, ['30 records', 30, 30]);
});

test('an overlap whose parts are of different moments is withheld until counted again', async (t) => {
  const moments = await Promise.all([1, 2, 4, 8, 16, 32, 64, 128].map((n) => nodeOfDonors(6 * n)));
  let requests = 0;
  let isChanging = true;
  const { open } = await publish(t, () => moments[isChanging ? requests++ % moments.length : 0]);
  const cohorts = [
    { name: 'Women', filters: among('sex', 'Female') },
    { name: 'Early', filters: among('stage', 'Stage 0') },
  ].map((cohort) => `&cohort=${encodeURIComponent(JSON.stringify(cohort))}`);
  const portal = await open(`?view=overlap${cohorts.join('')}`);
  await eventually(portal.alert, /The parts do not add up/);
  assert.deepEqual(await portal.rows(), []);
  isChanging = false;
  await portal.button('Count again').click();
  await eventually(async () => (await portal.rows()).map(([, count]) => +count), [2, 1, 1, 3, 2]);
});

test('a facet of 1,500 values lists 1,000, finds the rest, and exports all', async (t) => {
  const served = await nodeOfDonors(1500);
  const portal = await (await publish(t, () => served, { portal: { facets: ['code'] } })).open();
  const listed = () => portal.facet('Code').locator('.value .exact').count();
  for (const length of [8, 40, 200]) {
    await eventually(listed, length);
    await portal.button('Show more').click();
  }
  await eventually(listed, 1000);
  await portal.page.getByText('Search to find the rest.').waitFor();
  await portal.page.getByLabel('Search Code').fill('C999');
  await eventually(() => portal.values('Code'), [['C999', '1']]);
  assert.equal((await portal.exported()).filter(({ name }) => name === 'code').length, 1500);
});

test('a field with too many values says so, and the other counts stay exact', async (t) => {
  const served = await nodeOfDonors(1500);
  const { proxy, open } = await publish(t, () => served, {
    portal: { facets: ['sex', 'code'], charts: ['sex', 'code'] },
  });
  // As a server does past its limit on buckets, this one gives a list's head and refuses all of it.
  const errors = [{ message: 'too_many_buckets_exception' }];
  proxy.inject(
    faults.rewrite(({ data }) => {
      const lists = Object.values(data?.[documentType] ?? {}).flatMap((each) =>
        Object.values(each),
      );
      if (lists.some((list) => list?.buckets?.length >= 1500)) return { errors };
    }),
    { on: 'count' },
  );
  const portal = await open();
  await eventually(
    () => portal.facet('Code').locator('.remarks').textContent(),
    /Lyon .* Commoner values may be missing/,
  );
  assert.equal(await portal.total(), '1,500 records');
  assert.deepEqual(await portal.values('Sex'), [
    ['Female', '750'],
    ['Male', '750'],
  ]);
  assert.equal((await portal.values('Code')).length >= 8, true);
  assert.equal(await portal.page.locator('.chart .pill').count(), 1);
  await portal.assertAccessible();

  const rows = await portal.exported();
  assert.deepEqual(
    rows.filter((row) => row.section === 'not exact').map((row) => row.name),
    ['code'],
  );
  assert.match(rows.find((row) => row.section === 'time').Lyon, /^\d{4}-.*Z$/);
});

test('a node that masks gives bounds in facets, tables and exports', async (t) => {
  const people = (count, sex, stage) => Array.from({ length: count }, () => ({ sex, stage }));
  const records = [
    ...people(40, 'Female', 'I'),
    ...people(2, 'Male', 'I'),
    ...people(18, 'Male', 'II'),
    ...people(1, 'Other', 'II'),
  ];
  const served = await nodeOf({ sex: 'keyword', stage: 'keyword' }, records, {
    records: false,
    roundTo: 1,
  });
  const portal = await (await publish(t, () => served, { node: { records: false } })).open();
  const { page } = portal;
  await eventually(portal.standing, /Lyon hides or rounds small counts/);
  const other = encodeURIComponent(JSON.stringify(among('sex', 'Other')));
  await page.goto(`${page.url()}?filters=${other}`);
  await eventually(portal.total, 'fewer than 5 records');
  await eventually(
    async () => (await portal.values('Sex')).find(([key]) => key === 'Other'),
    ['Other', 'fewer than 5'],
  );

  await page.goto(`${browser.origin}/portal/?view=table&rows=sex&columns=stage&percent=row`);
  const men = ['Male', 'fewer than 5 (0.0 to 20.0%)', '18 (90.0%)'];
  await eventually(async () => (await portal.rows())[1]?.slice(0, 3), men);
  await page.locator('.result[aria-busy=false]').waitFor();
  await portal.assertAccessible();
  const [, row] = await portal.exported('Export table');
  assert.deepEqual([row.I, row['I %'], row.II], ['fewer than 5', '0.0 to 20.0%', '18']);
});

test("a link to a node's portal has the filter in that node's own terms", async (t) => {
  const schema = await nodeOfDonors(12);
  const portalUrl = `${browser.origin}/lyon/?tab=files`;
  const node = {
    records: false,
    portalUrl,
    fieldMap: { gender: 'sex' },
    valueMap: { gender: { Female: 'F' } },
  };
  const portal = await (
    await publish(t, () => schema, {
      node,
      entities: { donor: { id: 'code' } },
      portal: { facets: ['gender'], charts: [] },
    })
  ).open();
  await portal.box('Gender', 'F').check();
  const linked = async () => {
    const href = await portal.page
      .getByRole('link', { name: 'Portal of Lyon' })
      .getAttribute('href');
    return Object.fromEntries(new URL(href).searchParams);
  };
  await eventually(async () => (await linked()).filters ?? '', /sex.*Female/);
  assert.doesNotMatch((await linked()).filters, /gender/);
  assert.equal((await linked()).tab, 'files');
  assert.equal(await portal.page.locator('.unfiltered').count(), 0);

  const has = { op: 'has', content: among('gender', 'F') };
  await portal.page.goto(`${browser.origin}/portal/${linkWith(has)}&count=donor`);
  await portal.page.getByText(/portal of Lyon will open without your filter, as “has a/).waitFor();
  assert.deepEqual(await linked(), { tab: 'files' });
});

test("Back does not bring a member's page back after sign-out", async (t) => {
  const provider = await startProvider(`${browser.origin}/portal/`);
  t.after(provider.stop);
  const [open, members] = await Promise.all([nodeOfDonors(4), nodeOfDonors(9)]);
  const published = await publish(t, ({ headers }) => (headers.authorization ? members : open), {
    portal: { signIn: provider.signIn },
    node: { requests: { headers: ['Authorization'] } },
  });
  const portal = await published.open();
  const { page } = portal;
  await portal.button('Sign in').click();
  await portal.button('Continue as the demo user').click();
  await eventually(portal.total, '9 records');
  await page.evaluate(() => {
    addEventListener('pageshow', ({ persisted }) => {
      if (persisted) sessionStorage.restored = `with "${document.body.textContent}"`;
    });
  });

  // The user signs out on a later page of this tab, which leaves no user in its storage.
  await page.goto(`${browser.origin}/`);
  await page.evaluate(() => {
    sessionStorage.clear();
    history.back();
  });
  const read = () =>
    page.evaluate(() => [sessionStorage.restored, document.querySelector('.total')?.textContent]);
  await eventually(read, ['with ""', '4 records']);
});
