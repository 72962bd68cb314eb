// A built folder on an HTTPS host, with oidc-provider and the back/forward cache on.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { documentType, nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { startProvider } from '../../demo/showcase/provider.mjs';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { startBrowser } from '../support/browser.mjs';
import { startHttpsHost, trustingFlags } from './https-host.mjs';
import { eventually, openPortal, scratchFolder } from './support.mjs';

const site = scratchFolder();
const [browser, host] = await Promise.all([
  startBrowser({ args: trustingFlags, backForwardCache: true }),
  startHttpsHost(),
  bundlePortal(site),
]);
const url = `${host.origin}/`;
const provider = await startProvider(url);
const [forAnyone, forMembers] = await Promise.all(
  [4, 9].map((length) =>
    nodeOf(
      { sex: 'keyword' },
      Array.from({ length }, (_, i) => ({ sex: i % 2 ? 'M' : 'F' })),
    ),
  ),
);
const tokens = new Set();
const expired = new Set();
const node = await serveGraphql(async ({ headers: { authorization: token } }) => {
  if (!token) return forAnyone;
  tokens.add(token);
  return !expired.has(token) && (await provider.accepts(token)) ? forMembers : undefined;
});
after(() => Promise.all([browser, host, provider, node].map((each) => each.stop())));

function publish(title) {
  const requests = { headers: ['Authorization'] };
  const remoteNodes = [
    { displayName: 'Lyon', documentType, graphqlUrl: `${node.origin}/graphql`, requests },
  ];
  const portal = { title, signIn: provider.signIn };
  writeFileSync(join(site, 'network.json'), JSON.stringify({ portal, remoteNodes }));
  host.publish(site);
}

test('a member signs in, is renewed and signs out, and Back shows only public counts', async (t) => {
  publish('Members');
  const portal = await openPortal(t, browser, url);
  const { page } = portal;
  await portal.button('Sign in').click();
  await portal.button('Continue as the demo user').click();
  await eventually(
    () => portal.values('Sex'),
    [
      ['F', '5'],
      ['M', '4'],
    ],
  );
  expired.add([...tokens][0]);
  await portal.box('Sex', 'F').check();
  await eventually(portal.total, '5 records');
  assert.equal(tokens.size, 2);

  await page.goto(`${url}?view=coverage`);
  await portal.button('Sign out').click();
  await page.getByRole('heading', { name: 'Demonstration sign-out' }).waitFor();
  await portal.button('Sign out').click();
  await eventually(portal.total, '4 records');
  await page.evaluate(() => history.go(-3));
  const shown = () =>
    ['.total', '.account'].map((each) => document.querySelector(each)?.textContent);
  await eventually(() => page.evaluate(shown), ['2 records', 'Sign in']);
});

test('a first visit fetches network.json once, and a later one sees it changed', async (t) => {
  publish('Before');
  const portal = await openPortal(t, browser, url);
  const { page } = portal;
  await eventually(portal.total, '4 records');
  const fetched = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => ({ name })),
  );
  assert.equal(fetched.filter(({ name }) => name.endsWith('network.json')).length, 1);
  const html = await page.content();
  for (const { name } of fetched.filter((each) => each.name.endsWith('.js'))) {
    assert.ok(html.includes(name.slice(url.length)), `The page does not name ${name}.`);
  }

  publish('After');
  await page.goto(`${url}?view=coverage`);
  await eventually(() => page.title(), 'After');
});
