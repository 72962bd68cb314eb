import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { sent } from '../../support/proxied-network.mjs';
import { and, leaf } from '../../support/sqon.mjs';
import { assertAgrees } from '../checks.mjs';
import { dataset, federate, proxies, types } from './network.mjs';

const [alpha, beta, gamma] = proxies;
const refuse = faults.respond({ status: 400, body: { errors: [{ message: 'Not here' }] } });
const hideConfigs = (proxy) =>
  proxy.inject(refuse, { on: ({ query }) => query?.includes('configs') });

const requests = [
  { filters: leaf('in', 'donor.country', ['Peru']), aggregations: ['donor.gender'] },
  { filters: leaf('not-in', 'samples.type', ['DNA', '__missing__']) },
  {
    filters: and(leaf('in', 'is_public', false), leaf('gte', 'created', '2024-01-05')),
    aggregations: { is_public: {}, consented: {}, gene: { top: 2 }, 'donor.gender': {}, age: {} },
  },
  {
    filters: leaf('lt', 'born', '1970-01-01'),
    aggregations: { created: { histogram: { interval: 'month' } } },
  },
  {
    filters: leaf('in', 'samples.type', ['DNA']),
    aggregations: ['samples.tissue', 'samples.weight'],
  },
  { aggregations: { 'samples.weight': { histogram: { interval: 20 } } } },
];

test('fields() gives the union, with coverage and conflicts, production nodes included', async () => {
  const fields = new Map(
    (await (await federate()).fields()).map(({ name, ...rest }) => [name, rest]),
  );
  assert.deepEqual(new Map([...fields].map(([name, { type }]) => [name, type])), types);
  assert.deepEqual(fields.get('depth'), { type: 'number', nodes: ['alpha', 'beta'] });
  assert.deepEqual(fields.get('donor.gender').nodes, ['alpha', 'beta', 'gamma']);
  assert.deepEqual(fields.get('stage').conflicts, [{ nodeId: 'beta', type: 'number' }]);
  assert.deepEqual(fields.get('note').conflicts, [{ nodeId: 'gamma', type: 'text' }]);
});

test('discovery runs on all nodes at once', async () => {
  const holds = proxies.map(() => faults.hold());
  proxies.forEach((proxy, i) => proxy.inject(holds[i]));
  const fields = (await federate()).fields();
  await Promise.all(holds.map((hold) => hold.arrived));
  for (const hold of holds) hold.release();
  assert.ok((await fields).length > 0);
});

test('a node that hides its configuration is discovered through __type', async () => {
  [alpha, gamma].forEach(hideConfigs);
  const federation = await federate();
  for (const request of requests) await assertAgrees(federation, dataset, request);
  assert.ok(sent(alpha, 'discovery').some(({ query }) => query.includes('__type')));
});

test('a text field costs nothing on a node that was discovered through __type', async () => {
  hideConfigs(gamma);
  await assertAgrees(await federate(), dataset, { aggregations: ['note', 'description', 'tags'] });
});

for (const nesting of [{ samples: 'nested' }, {}]) {
  test(`declared fields take the place of discovery, with ${nesting.samples ?? 'no'} parents`, async () => {
    const fields = {
      ...{ is_public: 'boolean', consented: 'keyword', gene: 'keyword', donor_sex: 'keyword' },
      ...{ age: 'integer', created: 'date', born: 'date', 'donor.country': 'keyword', ...nesting },
      ...{ samples__type: 'keyword', 'samples.tissue': 'keyword', 'samples.weight': 'number' },
      assays: 'keyword',
    };
    const federation = await federate({ settings: { beta: { fields } } });
    for (const request of requests) await assertAgrees(federation, dataset, request);
    assert.deepEqual(sent(beta, 'discovery'), []);
  });
}

test('when no node offers a field, the error says why for each', async () => {
  alpha.inject(faults.respond({ status: 403 }));
  hideConfigs(beta);
  const federation = await federate({ settings: { gamma: { documentType: 'donor' } } });
  await assert.rejects(federation.fields(), {
    code: 'no_fields',
    message: /Alpha: .*403.*\nBeta: .*declare them under fields.*\nGamma: .*documentType/,
  });
});
