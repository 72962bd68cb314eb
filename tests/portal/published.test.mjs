// The folders that people publish, served as plain files under a sub-path.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { writeStaticDemo } from '../../demo/showcase/static-demo.mjs';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { startBrowser } from '../support/browser.mjs';
import { startCrowd } from './crowd.mjs';
import {
  among,
  directRows,
  eventually,
  everyRecord,
  openPortal,
  scratchFolder,
} from './support.mjs';

const [site, demo] = [scratchFolder(), scratchFolder()];
const [browser] = await Promise.all([
  startBrowser({ folders: { '/our/portal': site, '/demo': demo } }),
  bundlePortal(site),
  writeStaticDemo(demo),
]);
after(() => browser.stop());

const save = (name, content) =>
  writeFileSync(
    join(site, name),
    content.constructor === Object || Array.isArray(content) ? JSON.stringify(content) : content,
  );
const open = (t, options) => openPortal(t, browser, '/our/portal/', options);
const fileNode = (displayName, dataUrl, more) => ({ displayName, kind: 'local', dataUrl, ...more });

test('a fresh build says what to add, and holds nothing of the demonstration', async (t) => {
  await eventually((await open(t)).alert, /has no nodes: list at least one under remoteNodes/);
  for (const name of readdirSync(join(site, 'assets'))) {
    assert.doesNotMatch(
      readFileSync(join(site, 'assets', name), 'utf8'),
      /switches|Simulate|Wildlife|demo user/,
      name,
    );
  }
});

test('the static demonstration counts with no node server', async (t) => {
  const portal = await openPortal(t, browser, '/demo/');
  await portal.box('Damage', 'Minor').check();
  const filters = among('damage', 'Minor');
  await portal.agrees(everyRecord, { filters });
  await eventually(
    () => portal.values('Species'),
    directRows(everyRecord, 'wildlife.species', { filters }),
  );
  assert.match(await portal.page.locator('footer').textContent(), /FAA Wildlife Strike Database/);
  await portal.page.getByRole('link', { name: 'Records' }).click();
  await eventually(async () => (await portal.rows()).length, 20);
  await portal.assertAccessible();
});

test('a missing or broken network.json gives a page that names the cause', async (t) => {
  rmSync(join(site, 'network.json'));
  const portal = await open(t);
  await eventually(portal.alert, /network.json could not be read: .* HTTP 404/);
  await portal.assertAccessible();

  const remoteNodes = [fileNode('Zürich', 'a.json')];
  const signIn = { authority: 'http://id.invalid', clientId: 'portal' };
  for (const [content, cause] of [
    ['', /is empty/],
    ['<!doctype html>', /sent a web page in its place/],
    ['{\n  "remoteNodes": [],\n}', /not valid JSON: .*line 3/],
    [Buffer.from(JSON.stringify({ remoteNodes }), 'latin1'), /not UTF-8/],
    [{ remoteNodes, portal: { titel: 'Ours' } }, /portal.titel is not a setting: use title/],
    [{ remoteNodes, portal: { facets: 'sex' } }, /portal.facets must be a list/],
    ['{ "localNode": {}, "localNode": {} }', /has localNode twice/],
    [{ network: { remoteNodes, portal: {} } }, /"portal". It belongs one level further out/],
    [{ remoteNodes, portal: { signIn } }, /portal.signIn.authority must use https/],
    [{ remoteNodes: [{ displayName: 'A', documentType: 'file' }] }, /remoteNodes\[0\].graphqlUrl/],
  ]) {
    save('network.json', content);
    await portal.page.reload();
    await eventually(portal.alert, cause);
  }
});

test('a hidden or labelled name that is no field is reported', async (t) => {
  save('a.json', [{ sex: 'F' }]);
  save('network.json', {
    remoteNodes: [fileNode('A', 'a.json')],
    portal: { hidden: ['ssn'], labels: { sex: 'Sex', gender: 'Gender' }, 'x-owner': 'Registry' },
  });
  const { page } = await open(t);
  await page.getByText('This portal’s settings have a mistake.').click();
  await page.getByText(/fields that no node has: ssn.*gender/).waitFor();
});

test('a node may share only counts, and link to its own portal', async (t) => {
  save('a.json', [{ sex: 'F' }, { sex: 'M' }]);
  save('b.json', [{ sex: 'F' }]);
  const portalUrl = `${browser.origin}/demo/`;
  save('network.json', [
    fileNode('A', 'a.json', { records: false }),
    fileNode('B', 'b.json', { portalUrl }),
  ]);
  const portal = await openPortal(t, browser, '/our/portal/?view=records');
  const { page } = portal;
  await eventually(portal.rows, [['B', 'F']]);
  await eventually(portal.total, '3 records');
  assert.match(await page.locator('.records').textContent(), /they share only counts: A\./);
  assert.equal(
    await page.getByRole('link', { name: 'Portal of B' }).getAttribute('href'),
    portalUrl,
  );
});

test('with no settings, ids stay closed and values come in their natural order', async (t) => {
  const months = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
  const bands = ['<5', '5-17', '18-64', '65+'];
  const stages = ['Stage I', 'Stage IIA', 'Stage IIB', 'Stage IV', 'Unknown'];
  const rows = Array.from({ length: 1200 }, (_, i) => ({
    'A Patient ID': `P${i % 3}`,
    aliquot: `S${i}`,
    band: bands[Math.min(3, i % 7)],
    cost: i < 1190 ? i % 10 : (i - 1189) * 100_000,
    month: months[Math.min(11, i % 15)],
    stage: stages[Math.min(4, i % 9)],
  }));
  save('a.json', rows);
  save('network.json', [fileNode('A', 'a.json')]);
  const portal = await open(t);
  const { page } = portal;
  const keys = (label) => async () => (await portal.values(label)).map(([key]) => key);
  await eventually(keys('Month'), months);
  await eventually(keys('Band'), bands);
  await eventually(keys('Stage'), stages);
  assert.deepEqual(await page.locator('.facet [aria-expanded=true]').allTextContents(), [
    'Band',
    'Month',
    'Stage',
  ]);
  await page.getByText('Logarithmic scale').waitFor();

  await portal.button('Aliquot').click();
  for (const length of [40, 200, 1000]) {
    await portal.button('Show more').click();
    await eventually(() => portal.facet('Aliquot').locator('.exact').count(), length);
  }
  await page.getByText('Search to find the rest.').waitFor();
  await page.getByLabel('Search Aliquot').fill('S999');
  await eventually(() => portal.values('Aliquot'), [['S999', '1']]);
});

test('Retry reads a corrected data file again', async (t) => {
  save('a.csv', 'sex,age,n\nF,1,2\nM,1');
  save('network.json', [fileNode('A', 'a.csv')]);
  const portal = await open(t);
  await eventually(() => portal.page.locator('.diagnosis').textContent(), /may have been misread/);
  save('a.csv', 'sex,age\nF,1\nM,2\nF,4\nM,5\n');
  await portal.button('Retry A').click();
  await eventually(portal.total, '4 records');
});

test('hostile text stays text, in the page and in a spreadsheet', async (t) => {
  const markup = '<img src=x onerror=alert(1)>';
  const keys = [
    markup,
    '=1+1',
    '+1',
    '-1',
    '@SUM(A1)',
    ' =1',
    'a;=1',
    'a",\n=1',
    '__proto__',
    'A*',
  ];
  save(
    'odd.json',
    [...keys, 'AB'].map((kind) => ({ kind })),
  );
  const node = fileNode(`=${markup}`, 'odd.json', {
    nodeId: 'constructor',
    domain: { fields: { kind: 'keyword' } },
  });
  const portalSettings = { title: markup, credit: { text: markup }, facets: ['kind', markup] };
  // As Notepad saves it.
  save(
    'network.json',
    `\uFEFF${JSON.stringify({ portal: portalSettings, remoteNodes: [node] })}\r\n`,
  );

  const portal = await open(t);
  const { page } = portal;
  await portal.button('Show more').click();
  await eventually(
    async () => (await portal.values('Kind')).map(([key]) => key).sort(),
    [...keys, 'AB'].sort(),
  );
  await portal.box('Kind', 'A*').check();
  await portal.box('Kind', markup).check();
  await eventually(portal.total, '2 records');
  assert.deepEqual(await portal.chips(), ['Kind: A*', `Kind: ${markup}`]);
  await page.getByRole('link', { name: 'Records' }).click();
  await eventually(
    async () => (await portal.rows()).map((row) => row.at(-1)).sort(),
    [markup, 'A*'],
  );
  assert.equal(await page.locator('h1').textContent(), markup);
  assert.ok((await page.locator('footer').textContent()).includes(`no node has: ${markup}`));
  assert.equal(await page.locator('img[src=x]').count(), 0);

  const rows = await portal.exported();
  const values = rows.filter((row) => row.section === 'field').map((row) => row.value);
  assert.deepEqual(values.map((value) => value.replaceAll("'", '')).sort(), [...keys, 'AB'].sort());
  for (const cell of rows.flatMap(Object.entries).flat()) {
    assert.doesNotMatch(cell, /(^|[;\n])\s*[=+\-@]/);
  }
});

test('50 nodes by 200 fields render, and count rightly', async (t) => {
  const { dataset, network, stop } = await startCrowd();
  t.after(stop);
  save('network.json', { network });
  const portal = await open(t);
  await portal.agrees(dataset);
  await eventually(() => portal.page.locator('.facet').count(), 200);
  await portal.box('Field 000', 'Value 1').check();
  const filters = among('field_000', 'Value 1');
  await portal.agrees(dataset, { filters });
  await eventually(() => portal.values('Field 001'), directRows(dataset, 'field_001', { filters }));

  await portal.page.getByRole('link', { name: 'Field coverage' }).click();
  await portal.button('Next').click();
  await eventually(async () => (await portal.rows())[0][0], 'Field 015 field_015');
  await portal.page.getByLabel('Find in the table').fill('0');
  await eventually(async () => (await portal.rows())[0][0], 'Field 000 field_000');
  await portal.page.getByLabel('Find in the table').fill('199');
  const has = dataset.nodes.map(({ records }) => ('field_199' in records[0] ? 'Yes' : 'No'));
  await eventually(portal.rows, [['Field 199 field_199', 'number', ...has]]);
});
