// Slow and failed nodes, and sign-in against oidc-provider.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { after, beforeEach, test } from 'node:test';
import { startShowcase } from '../../demo/showcase/showcase.mjs';
import { faults } from '../servers/fault-proxy.mjs';
import { startBrowser } from '../support/browser.mjs';
import { directCount } from '../support/direct-count.mjs';
import {
  among,
  directRows,
  eventually,
  everyRecord,
  linkWith,
  openPortal,
  publicRecords as records,
  written,
} from './support.mjs';

const [showcase, browser] = await Promise.all([startShowcase(), startBrowser()]);
after(() => Promise.all([browser.stop(), showcase.stop()]));
const { north, south, west } = Object.fromEntries(showcase.proxies);
beforeEach(() =>
  Promise.all(
    ['north', 'south', 'west'].map((id) =>
      fetch(`${showcase.url}switches/${id}/normal`, { method: 'PUT' }),
    ),
  ),
);
const open = (t, search = '', options) => openPortal(t, browser, showcase.url + search, options);

const large = among('wildlife.size', 'Large');
const withoutWest = { nodesFilter: ['north', 'south'] };
const withoutNorth = { nodesFilter: ['south', 'west'], sign: 'at least ' };
// A node's own hits are whole even while the network's counts are not.
const plainFigures = ({ page }) =>
  page.locator('.figure.exact:not(.node .figure)').allTextContents();

test('counts fill in as nodes answer, and none is plain until all have', async (t) => {
  const portal = await open(t);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  const holds = [north, south, west].map((proxy) => {
    const hold = faults.hold();
    proxy.inject(hold);
    return hold;
  });
  await portal.box('Wildlife size', 'Large').check();
  await eventually(portal.chips, ['Wildlife size: Large']);
  assert.deepEqual(await plainFigures(portal), []);
  assert.doesNotMatch(await portal.total(), /\d/);

  holds[0].release();
  holds[1].release();
  const partial = { ...withoutWest, filters: large };
  await eventually(portal.total, `at least ${directCount(records, partial).total} strike reports`);
  await eventually(
    () => portal.values('Damage'),
    directRows(records, 'damage', { ...partial, sign: 'at least ' }),
  );
  assert.match(await portal.standing(), /Incomplete: 2 of 3 nodes answered. Waiting for West/);
  assert.deepEqual(await plainFigures(portal), []);

  holds[2].release();
  await portal.agrees(records, { filters: large });
  await eventually(() => portal.page.locator('.inexact, .figure.unknown').count(), 0);
});

test('a failed node is diagnosed, marks page and export, and can be retried', async (t) => {
  const portal = await open(t);
  const { page } = portal;
  await portal.agrees(records);
  await page.getByRole('radiogroup', { name: 'Simulate West' }).getByLabel('Fail').check();
  const { total } = directCount(records, withoutWest);
  await eventually(portal.standing, /2 of 3 nodes answered. No full answer from West/);
  await eventually(portal.total, `at least ${written(total)} strike reports`);
  assert.match(await page.locator('.diagnosis').textContent(), /HTTP 503/);
  assert.deepEqual(await plainFigures(portal), []);
  await eventually(
    () => page.locator('.chart .pill').allTextContents(),
    Array(4).fill('Incomplete'),
  );
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    await portal.assertAccessible();
  }

  const rows = await portal.exported();
  assert.equal(rows.find((row) => row.name === 'complete').value, 'no');
  assert.match(rows.find((row) => row.name === 'West').note, /503/);
  assert.equal(rows.find((row) => row.section === 'total').count, `at least ${total}`);
  const counted = rows.filter((row) => row.section === 'field');
  assert.ok(counted.length > 50);
  for (const row of counted) assert.match(row.count, /^at least \d+$/);
  assert.deepEqual(new Set(counted.map((row) => row.West)), new Set(['unknown']));

  west.clear();
  await portal.button('Retry West').click();
  await portal.agrees(records);
  await portal.facet('Weekday').waitFor();
});

test('a node that is back is counted again unasked', async (t) => {
  const portal = await open(t);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  west.inject(faults.respond({ status: 403 }), { on: 'count', times: 1 });
  await portal.box('Wildlife size', 'Large').check();
  await portal.agrees(records, { filters: large });
  assert.ok(west.requests.some(({ status }) => status === 403));
});

test('a node that fails once while another is down is counted again unasked', async (t) => {
  north.inject(faults.respond({ status: 403 }));
  const portal = await open(t);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage', withoutNorth));
  west.inject(faults.respond({ status: 403 }), {
    on: ({ query, variables }) => JSON.stringify([query, variables]).includes('Large'),
    times: 1,
  });
  await portal.box('Wildlife size', 'Large').check();
  const { total } = directCount(records, { ...withoutNorth, filters: large });
  await eventually(portal.total, `at least ${total} strike reports`);
  assert.ok(west.requests.some(({ status }) => status === 403));
});

test('what a node that is down may record is not stated as known', async (t) => {
  north.inject(faults.respond({ status: 403 }));
  const portal = await open(t, '?view=coverage');
  await eventually(
    () => portal.facet('Weekday').locator('small').textContent(),
    'at least 1 of 3 nodes',
  );
  await portal.page.getByText('The fields of Northeast and Midwest are not known').waitFor();
  await portal.page.goto(showcase.url + linkWith(among('damage', 'No such damage')));
  await eventually(
    () => portal.page.locator('.chart .empty').allTextContents(),
    Array(4).fill('No values from the nodes that answered.'),
  );
});

test('records that wait for a node say so, under a whole total', async (t) => {
  const portal = await open(t, '?view=records');
  const { page } = portal;
  const pager = () => page.locator('.pager [role=status]').textContent();
  const { total } = directCount(records);
  await eventually(pager, `1 to 20 of ${written(total)}`);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  const [others, last] = [faults.hold(), faults.hold()];
  for (const proxy of [north, south]) proxy.inject(others);
  west.inject(last);
  await page.locator('thead').getByRole('button', { name: 'Total cost' }).click();
  await eventually(pager, 'Searching…');
  others.release();
  const caveats = () => page.locator('.records .pill').allTextContents();
  await eventually(caveats, ['Incomplete: waiting for West']);
  last.release();
  await eventually(pager, `1 to 20 of ${written(total)}`);
  await eventually(caveats, []);
});

test('a node that fails only the records, or a search for a value, is asked again', async (t) => {
  const portal = await open(t, '?view=records');
  const { page } = portal;
  const listed = () => page.locator('.pager [role=status]').textContent();
  const total = written(directCount(records).total);
  await eventually(listed, `1 to 20 of ${total}`);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  west.inject(faults.respond({ status: 403 }), { times: 1 });
  await portal.button('Next').click();
  await eventually(listed, `21 to 40 of ${total}`);

  west.inject(faults.respond({ status: 403 }));
  await page.getByLabel('Search Species').fill('hawk');
  await eventually(portal.standing, /No full answer from West/);
  west.clear();
  await portal.button('Retry West').click();
  const options = { top: 8, contains: 'hawk' };
  await eventually(
    () => portal.values('Species'),
    directRows(records, 'wildlife.species', { options }),
  );
});

test('an export that falls short of a whole page says so', async (t) => {
  const portal = await open(t);
  await eventually(() => portal.values('Damage'), directRows(records, 'damage'));
  west.inject(faults.respond({ status: 403 }));
  const rows = await portal.exported();
  assert.equal(rows.find((row) => row.name === 'complete').value, 'no');
  await eventually(portal.alert, 'The last export is incomplete: no full answer from West.');
});

test('with every node down there is no count, and each says why', async (t) => {
  for (const proxy of [north, south, west]) proxy.inject(faults.respond({ status: 403 }));
  const portal = await open(t);
  await eventually(portal.total, 'No count');
  await eventually(() => portal.page.locator('.diagnosis', { hasText: '403' }).count(), 3);
});

async function signIn(portal) {
  await portal.button('Sign in').click();
  await portal.button('Continue as the demo user').click();
  await portal.button('Sign out').waitFor();
}

const refuseRenewals = ({ page }) =>
  page.route(/\/token$/, (route) =>
    route.fulfill({
      status: 400,
      headers: { 'Access-Control-Allow-Origin': '*' },
      json: { error: 'invalid_grant' },
    }),
  );

test('a renewal that the network loses leaves the user signed in', async (t) => {
  const portal = await open(t);
  await eventually(portal.standing, /signing in may count more/);
  await signIn(portal);
  await eventually(() => portal.values('Damage'), directRows(everyRecord, 'damage'));
  assert.doesNotMatch(await portal.standing(), /signing in/);
  const token = south.requests.findLast((r) => r.headers.authorization).headers.authorization;
  south.inject(faults.respond({ status: 401 }), { on: (r) => r.headers.authorization === token });
  await portal.page.route(/\/token$/, (route) => route.abort());
  await portal.box('Wildlife size', 'Large').check();
  await eventually(portal.standing, /No full answer from South/);
  await portal.page.unroute(/\/token$/);
  await portal
    .button('Retry South')
    .click({ timeout: 2000 })
    .catch(() => 'It recovered unasked.');
  await portal.agrees(everyRecord, { filters: large });
});

test('sign-in uses PKCE, keeps the search, and shows more until sign-out', async (t) => {
  // Nothing in a link may redirect the token, or the sign-in.
  const decoy = encodeURIComponent(west.url);
  const bait = ['network', 'config', 'graphqlUrl', 'authority', 'redirect_uri'];
  const portal = await open(t, linkWith(large) + bait.map((name) => `&${name}=${decoy}`).join(''));
  const { page } = portal;
  await portal.agrees(records, { filters: large });
  const link = page.url();
  const authorizing = page.waitForRequest(/\/auth\?/);
  const redeeming = page.waitForRequest(/\/token$/);
  await signIn(portal);

  const asked = new URL((await authorizing).url()).searchParams;
  const verifier = (await redeeming).postDataJSON().code_verifier;
  assert.equal(
    asked.get('code_challenge'),
    createHash('sha256').update(verifier).digest('base64url'),
  );
  assert.equal(asked.get('redirect_uri'), showcase.url);
  await portal.agrees(everyRecord, { filters: large });
  assert.notEqual(
    ...[records, everyRecord].map((set) => directCount(set, { filters: large }).total),
  );
  assert.deepEqual([...new URL(page.url()).searchParams], [...new URL(link).searchParams]);
  const hadToken = ({ requests }) => requests.some(({ headers }) => headers.authorization);
  assert.deepEqual([north, south, west].map(hadToken), [false, true, false]);

  await portal.button('Sign out').click();
  await page.getByRole('heading', { name: 'Demonstration sign-out' }).waitFor();
  await portal.button('Sign out').click();
  await portal.button('Sign in').waitFor();
  await portal.agrees(records, { filters: large });
});

test('a refused token is renewed, and a session that cannot be says so', async (t) => {
  const portal = await open(t);
  await signIn(portal);
  await eventually(() => portal.values('Damage'), directRows(everyRecord, 'damage'));
  const refuseLastToken = () => {
    const token = south.requests.findLast((r) => r.headers.authorization).headers.authorization;
    south.inject(faults.respond({ status: 401 }), { on: (r) => r.headers.authorization === token });
  };
  refuseLastToken();
  await portal.box('Wildlife size', 'Large').check();
  await portal.agrees(everyRecord, { filters: large });

  // With no refresh token, the provider is asked in a hidden frame.
  await portal.page.evaluate(() => {
    const key = Object.keys(sessionStorage).find((name) => name.startsWith('oidc.user'));
    sessionStorage[key] = JSON.stringify({ ...JSON.parse(sessionStorage[key]), refresh_token: '' });
  });
  refuseLastToken();
  await portal.box('Wildlife size', 'Medium').check();
  await portal.agrees(everyRecord, { filters: among('wildlife.size', 'Large', 'Medium') });

  refuseLastToken();
  await refuseRenewals(portal);
  const facet = await portal.facet('Damage').elementHandle();
  await portal.box('Wildlife size', 'Large').click();
  await eventually(portal.alert, /session has ended/);
  await portal.agrees(records, { filters: among('wildlife.size', 'Medium') });
  // The signed-in user's fields were taken down, and the public ones discovered afresh.
  assert.equal(await facet.evaluate((element) => element.isConnected), false);
  await portal.facet('Damage').waitFor();
});

test('an export during which the session ends is refused', async (t) => {
  const portal = await open(t);
  await signIn(portal);
  await eventually(() => portal.values('Damage'), directRows(everyRecord, 'damage'));
  south.inject(faults.respond({ status: 401 }), { on: (r) => !!r.headers.authorization });
  await refuseRenewals(portal);
  await portal.button('Export CSV').click();
  await portal.page.getByText('The export failed: Your sign-in changed.').waitFor();
});

test('a sign-in answer that was never asked for is refused', async (t) => {
  const portal = await open(t, '?code=abc&state=def');
  await eventually(portal.alert, /Sign-in failed/);
  await portal.agrees(records);
  assert.equal(portal.page.url(), showcase.url);
});
