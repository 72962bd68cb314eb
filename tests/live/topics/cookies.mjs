import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { browserName } from '../../support/browser.mjs';
import { sent } from '../../support/proxied-network.mjs';
import { a, assertWhole, b, browser, bySex, federate, testBoth, withHeaders } from '../network.mjs';

const allowCookies = withHeaders({
  'access-control-allow-origin': browser.origin,
  'access-control-allow-credentials': 'true',
});
const ownWithToken = { B: { graphqlUrl: '/graphql', requests: { headers: ['Authorization'] } } };

function serveThePageFromB() {
  const servePage = async ({ url }) => {
    const response = await fetch(browser.origin + url);
    const headers = { 'content-type': response.headers.get('Content-Type') };
    return { status: response.status, headers, body: await response.text() };
  };
  b.inject(servePage, { on: ({ url }) => !url.startsWith('/graphql') });
}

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
    b.inject(allowCookies, { on: 'all' });
    const page = await signedInPage(t);
    await assertCachedByIdentity({ transport, page, settings: { B: { credentials: 'include' } } });
  },
);

testBoth("a node on the page's own origin is cached only by identity", async (transport, t) => {
  serveThePageFromB();
  const page = await signedInPage(t, new URL('/', b.url).href);
  await assertCachedByIdentity({ transport, page, settings: { B: { graphqlUrl: '/graphql' } } });
});

testBoth("a 401 on the page's own origin opens no password dialog", async (transport, t) => {
  serveThePageFromB();
  const challenge = faults.respond({ status: 401, headers: { 'www-authenticate': 'Basic' } });
  b.inject(challenge, {
    on: ({ url, headers }) => url === '/graphql' && headers.authorization !== 'Bearer fresh',
  });
  const page = await signedInPage(t, new URL('/', b.url).href);
  const headers = (_, { refresh }) => ({ Authorization: refresh ? 'Bearer fresh' : 'Bearer old' });
  const federation = await federate({ transport, page, headers, settings: ownWithToken });
  assertWhole(await federation.query(bySex));
  // A browser asks for a password only where it would send cookies.
  assert.ok(b.requests.every(({ url, headers }) => url !== '/graphql' || !headers.cookie));
});

test("a node on the page's origin that asks for no password gets cookies beside a token", async (t) => {
  serveThePageFromB();
  const page = await signedInPage(t, new URL('/', b.url).href);
  const headers = { Authorization: 'Bearer any' };
  assertWhole(await (await federate({ page, headers, settings: ownWithToken })).query(bySex));
  assert.deepEqual(
    sent(b).map(({ headers }) => headers.cookie),
    ['session=ann'],
  );
});

const needsOther = { skip: browserName === 'chromium' && 'Chromium sends them by default' };

test('cookies that are kept from another site leave no exact count', needsOther, async (t) => {
  const elsewhere = b.url.replace('127.0.0.1', 'localhost');
  const cookie = 'member=ann; SameSite=None; Secure';
  const signIn = { 'content-type': 'text/html', 'set-cookie': cookie };
  b.inject(faults.respond({ headers: signIn, body: '<p>' }), { on: ({ url }) => url === '/' });
  b.inject(allowCookies, { on: 'all' });
  const page = await signedInPage(t, new URL('/', elsewhere).href);
  await page.goto(browser.origin);
  const settings = { B: { graphqlUrl: elsewhere, credentials: 'include' } };
  const { total, exact } = await (await federate({ page, settings })).query();
  assert.doesNotMatch(sent(b)[0].headers.cookie ?? '', /member/);
  assert.deepEqual([total, exact], [12, false]);
});
