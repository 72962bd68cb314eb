import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { listen } from '../../support/loopback.mjs';
import { federationIn } from '../../support/page-federation.mjs';
import { sent } from '../../support/proxied-network.mjs';
import { a, assertWhole, assertWithoutB, b, bySex, federate, listing } from '../network.mjs';
import { tab, testBoth } from '../network.mjs';

const network = listing('Authorization');
const token = 's3cr3t/T0ken+';
const headers = { Authorization: `Bearer ${token}` };
const onlyB = (more) => ({ B: { requests: { headers: ['Authorization', 'X-Api-Key'] }, ...more } });
const carries = (proxy, text) => JSON.stringify(proxy.requests).includes(text);

testBoth('headers is consulted for each node and query, discovery included', async (transport) => {
  for (const [proxy, id] of [
    [a, 'A'],
    [b, 'B'],
  ])
    proxy.inject(faults.requireToken(`Bearer for-${id}`));
  const asked = [];
  const federation = await federate({
    transport,
    network,
    headers: ({ nodeId }, { refresh }) => {
      asked.push(`${nodeId} ${refresh}`);
      return { Authorization: `Bearer for-${nodeId}` };
    },
  });
  assertWhole(await federation.query(bySex));
  assertWhole(await federation.query(bySex));
  assert.deepEqual(asked, ['A false', 'B false', 'A false', 'B false']);
});

test("a node gets only the headers listed for it, and its own list replaces the network's", async () => {
  const [first, second] = network.remoteNodes;
  const remoteNodes = [first, { ...second, requests: { headers: ['x-api-key'] } }];
  const federation = await federate({
    network: { ...network, remoteNodes },
    headers: { ...headers, 'X-API-Key': 'key-of-b', 'X-Other': 'unlisted' },
  });
  assertWhole(await federation.query(bySex));
  const seenBy = (proxy) => [token, 'key-of-b', 'unlisted'].filter((text) => carries(proxy, text));
  assert.deepEqual([seenBy(a), seenBy(b)], [[token], ['key-of-b']]);
});

for (const on of ['discovery', 'count']) {
  testBoth(`after a 401 in ${on}, headers is asked once more, to refresh`, async (transport) => {
    const asked = [];
    const refreshing = (_, { refresh }) => {
      asked.push(refresh);
      return { Authorization: refresh ? 'Bearer fresh' : 'Bearer stale' };
    };
    const options = { transport, settings: onlyB(), headers: refreshing };
    b.inject(faults.requireToken('Bearer fresh'), { on });
    assertWhole(await (await federate(options)).query(bySex));
    b.inject(faults.requireToken('Bearer neither'), { on });
    assertWithoutB(await (await federate(options)).query(bySex), 'unauthorized');
    assert.deepEqual(asked, [false, true, false, true]);
  });
}

test('a headers function that throws or hangs fails its node, which is not asked', async () => {
  const resultWith = async (headers, more) =>
    (await federate({ settings: onlyB(more), headers })).query(bySex);
  const signedOut = () => Promise.reject(new Error('Signed out'));
  assertWithoutB(await resultWith(signedOut), 'credentials', /Signed out/);
  const hangs = () => new Promise(() => {});
  assertWithoutB(await resultWith(hangs, { timeoutMs: 100 }), 'credentials', /no answer/);
  assert.deepEqual(b.requests, []);
});

for (const name of ['Authorization', 'X-Api-Key']) {
  testBoth(`${name} does not follow a redirect to another origin`, async (transport) => {
    b.inject(faults.redirect(a.url));
    const federation = await federate({ transport, settings: onlyB(), headers: { [name]: token } });
    assertWithoutB(await federation.query(bySex), 'redirect', /final address/);
    assert.ok(carries(b, token) && !carries(a, token));
  });
}

testBoth(
  'a redirect that leads back to the node does not turn a member into a stranger',
  async (transport) => {
    const isStranger = ({ kind, headers }) => kind === 'count' && !headers.authorization;
    const isMember = ({ kind, headers }) => kind === 'count' && !!headers.authorization;
    b.inject(faults.redirect(a.url), { on: isMember });
    a.inject(faults.redirect(b.url), { on: ({ method }) => method === 'POST' });
    const federation = await federate({ transport, settings: onlyB(), headers });
    const [, node] = (await federation.query({ nodesFilter: ['B'] })).nodes;
    assert.equal(node.reason, 'redirect');
    assert.deepEqual(b.requests.filter(isStranger), []);
  },
);

test('discovery by GET skips the HTTP cache, and follows a redirect only without a token', async () => {
  let field = 'first';
  // A stand-in for OpenSearch's list of fields, behind a proxy that lets browsers keep it.
  const node = await listen(({ method, url }, response) => {
    const [, prefix] = url.split('/');
    const moved = { near: '', far: node.origin.replace('127.0.0.1', 'localhost') }[prefix];
    const isMoved = moved !== undefined && method === 'GET';
    response.writeHead(isMoved ? 308 : 200, {
      'Access-Control-Allow-Origin': '*',
      'Access-Control-Allow-Headers': 'authorization',
      'Cache-Control': 'max-age=600',
      ...(isMoved && { Location: moved + url.replace(prefix, 'final') }),
    });
    const keyword = { type: 'keyword', searchable: true, aggregatable: true };
    response.end(JSON.stringify({ indices: ['i'], fields: { [field]: { keyword } } }));
  });
  async function fieldsAt(prefix, secrets) {
    const entry = {
      displayName: 'n',
      kind: 'opensearch',
      url: `${node.origin}/${prefix}`,
      index: 'i',
    };
    const federation = await federationIn(tab.page, {
      network: { ...network, remoteNodes: [entry] },
      headers: secrets,
    });
    return (await federation.fields()).map(({ name }) => name);
  }
  try {
    assert.deepEqual(await fieldsAt('near'), ['first']);
    field = 'second';
    assert.deepEqual(await fieldsAt('near'), ['second']);
    for (const prefix of ['near', 'far'])
      await assert.rejects(fieldsAt(prefix, headers), /final address/);
  } finally {
    await node.stop();
  }
});

testBoth('over plain http, only anonymous requests leave loopback names', async (transport) => {
  const graphqlUrl = b.url.replace('127.0.0.1', 'node.test');
  for (const options of [
    { settings: onlyB({ graphqlUrl }), headers },
    { settings: { B: { graphqlUrl, credentials: 'include' } } },
  ]) {
    const federation = await federate({ transport, ...options });
    assertWithoutB(await federation.query(bySex), 'insecure', /https URL/);
  }
  assert.deepEqual(b.requests, []);
  assertWhole(await (await federate({ transport, settings: { B: { graphqlUrl } } })).query(bySex));
});

testBoth('a token shows in no URL, message, log or storage, even if echoed', async (transport) => {
  const message = `Bad token ${token} (${encodeURIComponent(token)})`;
  b.inject(faults.respond({ status: 403, body: { message } }), { on: 'count' });
  const result = await (await federate({ transport, network, headers })).query(bySex);
  assertWithoutB(result, 'forbidden', /Bad token \[hidden\]/);

  const stored = await tab.page.evaluate(async () => [
    ...Object.keys({ ...localStorage, ...sessionStorage }),
    ...(await indexedDB.databases()),
    ...(await caches.keys()),
  ]);
  assert.deepEqual(stored, []);
  const urls = [...a.requests, ...b.requests].map(({ url }) => url);
  assert.doesNotMatch(JSON.stringify([result, urls, tab.messages]), /s3cr3t/);
});

testBoth(
  'a token with a line break gets a clear error, and the engine lives on',
  async (transport) => {
    let value = `Bearer ${token}\n`;
    const federation = await federate({
      transport,
      network,
      headers: () => ({ Authorization: value }),
    });
    await assert.rejects(federation.query(bySex), {
      code: 'invalid_headers',
      message: 'headers.Authorization holds a line break: trim the token.',
    });
    assert.deepEqual(a.requests, []);
    value = value.trim();
    assertWhole(await federation.query(bySex));
  },
);

test("a change of token never shows the previous user's counts or fields", async () => {
  let user = 'ann';
  const isBob = ({ kind, headers }) => kind !== 'preflight' && headers.authorization === 'bob';
  const restrict = ({ data: { record } }) => {
    if (record.hits) record.hits.total = 1;
    else record.configs.extended = record.configs.extended.filter((f) => f.fieldName !== 'site');
  };
  for (const proxy of [a, b]) proxy.inject(faults.rewrite(restrict), { on: isBob });
  const federation = await federate({ network, headers: () => ({ Authorization: user }) });
  assert.equal((await federation.query({ aggregations: ['site'] })).total, 12);

  user = 'bob';
  await assert.rejects(federation.query({ aggregations: ['site'] }), { code: 'unknown_field' });
  assert.equal((await federation.query()).total, 2);
  const names = (await federation.fields()).map(({ name }) => name);
  assert.deepEqual(names, ['age', 'sex']);
});

test('a request in flight for one user is neither shared with the next nor cached for them', async () => {
  let user = 'ann';
  const hold = faults.hold();
  b.inject(hold, { on: 'count', times: 1 });
  b.inject(
    faults.rewrite(({ data }) => void (data.record.hits.total = 100)),
    { on: 'count', times: 1 },
  );
  const federation = await federate({ network, headers: () => ({ Authorization: user }) });
  const anns = await federation.start({});
  await hold.arrived;

  user = 'bob';
  assertWhole(await federation.query());
  hold.release();
  assert.equal((await anns.result()).total, 110);
  assertWhole(await federation.query());
  assert.equal(sent(b).length, 2);
});
