// The portal of `npm run start:real`, on Arranger and OpenSearch.
import { after, test } from 'node:test';
import { startShowcase } from '../../demo/showcase/showcase.mjs';
import { startBrowser } from '../support/browser.mjs';
import {
  allOf,
  among,
  directRows,
  eventually,
  everyRecord,
  linkWith,
  openPortal,
} from './support.mjs';

const [showcase, browser] = await Promise.all([startShowcase({ real: true }), startBrowser()]);
after(() => Promise.all([browser.stop(), showcase.stop()]));

test('real Arranger nodes give the counts of a direct count', async (t) => {
  const since = { op: 'gte', content: { fieldName: 'flight_date', value: '1996-06-01' } };
  const portal = await openPortal(t, browser, showcase.url + linkWith(since));
  await portal.box('Damage', 'Minor').check();
  const filters = allOf(since, among('damage', 'Minor'));
  await portal.agrees(everyRecord, { filters });
  await eventually(
    () => portal.values('Species'),
    directRows(everyRecord, 'wildlife.species', { filters }),
  );

  await portal.page.getByRole('link', { name: 'Records' }).click();
  await eventually(
    async () => (await portal.rows()).map((row) => row.at(-2)),
    Array(20).fill('Minor'),
  );
});
