// Each way that a node can fail leaves the rest standing, and says what to change.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { browserName } from '../../support/browser.mjs';
import { assertWithoutB, b, browser, bySex, federate, listing, testBoth } from '../network.mjs';

const { respond, rewrite, cut } = faults;
const failures = {
  503: [respond({ status: 503 }), 'http', /503.*busy or down/],
  '500 with a message': [respond({ status: 500, body: { error: 'No index' } }), 'http', /No index/],
  '200 with errors beside whole data': [
    rewrite((body) => ({ ...body, errors: [{ message: 'A shard failed' }] })),
    'rejected',
    /A shard failed/,
  ],
  HTML: [respond({ body: '<!doctype html><p>Sign in' }), 'invalid_reply', /HTML.*URL/],
  'no body': [respond({ status: 204 }), 'invalid_reply', /empty/],
  'a dropped connection': [cut(), 'invalid_reply', /cut off/],
  'half of the JSON': [cut({ clean: true }), 'invalid_reply', /cut off/],
  'a null total': [
    rewrite(({ data }) => void (data.record.hits.total = null)),
    'invalid_reply',
    /hits.total/,
  ],
  'an expired token': [respond({ status: 401 }), 'unauthorized', /sign in again/],
  'an insufficient token': [respond({ status: 403 }), 'forbidden', /insufficient/],
};

for (const [name, [fault, reason, message]] of Object.entries(failures)) {
  testBoth(`a node that answers with ${name} adds nothing`, async (transport) => {
    b.inject(fault, { on: 'count' });
    const federation = await federate({ transport, retries: 0 });
    assertWithoutB(await federation.query(bySex), reason, message);
  });
}

test('a fault in one facet costs the node neither its total nor its other facets', async () => {
  const spoil = ({ data }) => {
    const bucket = data.record.aggregations?.sex?.buckets?.[1];
    if (bucket) bucket.doc_count = null;
  };
  b.inject(rewrite(spoil), { on: 'count' });
  const result = await (await federate()).query({ aggregations: ['sex', 'site'] });
  const { sex, site } = result.aggregations;
  assert.deepEqual([result.total, result.exact, result.complete], [12, true, false]);
  assert.deepEqual([site.buckets[0].doc_count, site.exact, sex.exact], [12, true, false]);
  assert.match(result.nodes[1].errors, /buckets of "sex"/);
});

testBoth('a node that is down is unreachable', async (transport) => {
  b.inject(faults.reset(), { on: 'all' });
  const federation = await federate({ transport, retries: 0 });
  assertWithoutB(await federation.query(bySex), 'unreachable', /that it is running/);
});

for (const header of [undefined, 'Authorization', 'X-Api-Key']) {
  test(`CORS is told apart from a node that is down, with ${header ?? 'no header'}`, async () => {
    b.inject(faults.dropCors(), { on: 'all' });
    const secrets = header && { network: listing(header), headers: { [header]: 'secret' } };
    const federation = await federate({ retries: 0, ...secrets });
    const advice = new RegExp(`allow the origin ${browser.origin} .*${header ?? ''}`);
    assertWithoutB(await federation.query(bySex), 'cors', advice);
  });
}

test("with the caller's fetch, CORS is named as a possible cause", async () => {
  b.inject(faults.dropCors(), { on: 'all' });
  const federation = await federate({ transport: 'fetch', retries: 0 });
  assertWithoutB(await federation.query(bySex), 'unreachable', /CORS/);
});

testBoth('a wrong URL and a wrong documentType are told apart', async (transport) => {
  const resultWith = async (B) => (await federate({ transport, settings: { B } })).query(bySex);
  const graphqlUrl = b.url.replace('graphql', 'api');
  assertWithoutB(await resultWith({ graphqlUrl }), 'http', /404: check the node's URL/);
  for (const fields of [undefined, { sex: 'keyword' }]) {
    const result = await resultWith({ documentType: 'file', fields });
    assertWithoutB(result, 'wrong_document_type', /"file": correct its documentType/);
  }
});

const needsRouting = { skip: browserName !== 'chromium' && 'only Playwright routes requests' };

test('an https page is told of mixed content', needsRouting, async (t) => {
  const { page, close } = await browser.openPage();
  t.after(close);
  // Playwright stands in for a server with a certificate.
  await page.route('https://portal.test/**', async (route) => {
    const response = await fetch(browser.origin + new URL(route.request().url()).pathname);
    await route.fulfill({
      contentType: response.headers.get('Content-Type'),
      body: await response.text(),
    });
  });
  await page.goto('https://portal.test/');
  const graphqlUrl = b.url.replace('127.0.0.1', 'node.test');
  const federation = await federate({ page, settings: { B: { graphqlUrl } } });
  const [, node] = (await federation.query({ nodesFilter: ['B'] })).nodes;
  assert.equal(node.reason, 'mixed_content');
  assert.match(node.errors, /Give the node an https URL/);
});
