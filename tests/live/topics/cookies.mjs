import assert from 'node:assert/strict';
import { sent } from '../../support/proxied-network.mjs';
import { a, assertWhole, b, browser, bySex, federate, testBoth, withHeaders } from '../network.mjs';

/** A page that holds a cookie. Cookies ignore ports, so it is valid for both nodes. */
async function signedInPage(t, url) {
  const { page, close } = await browser.openPage(url);
  t.after(close);
  await page.evaluate(() => (document.cookie = 'session=ann'));
  return page;
}

/** Asserts that B is cached only under an identity, and A, which gets no cookie, always. */
async function assertCachedByIdentity(options) {
  let identity;
  const federation = await federate({ ...options, identity: () => identity });
  const asked = [];
  for (identity of [undefined, undefined, 'ann', 'ann', 'bob']) {
    assertWhole(await federation.query(bySex));
    asked.push(`${sent(a).length} ${sent(b).length}`);
  }
  assert.deepEqual(asked, ['1 1', '1 2', '2 3', '2 3', '3 4']);
  assert.ok(sent(b).every(({ headers }) => headers.cookie === 'session=ann'));
  assert.ok(a.requests.every(({ headers }) => !headers.cookie));
}

testBoth(
  'cookies go only to a node that opts in, cached only by identity',
  async (transport, t) => {
    const allowCookies = withHeaders({
      'access-control-allow-origin': browser.origin,
      'access-control-allow-credentials': 'true',
    });
    b.inject(allowCookies, { on: 'all' });
    const page = await signedInPage(t);
    await assertCachedByIdentity({ transport, page, settings: { B: { credentials: 'include' } } });
  },
);

testBoth("a node on the page's own origin is cached only by identity", async (transport, t) => {
  const servePage = async ({ url }) => {
    const response = await fetch(browser.origin + url);
    const headers = { 'content-type': response.headers.get('Content-Type') };
    return { status: response.status, headers, body: await response.text() };
  };
  b.inject(servePage, { on: ({ url }) => !url.startsWith('/graphql') });
  const page = await signedInPage(t, new URL('/', b.url).href);
  await assertCachedByIdentity({ transport, page, settings: { B: { graphqlUrl: '/graphql' } } });
});
