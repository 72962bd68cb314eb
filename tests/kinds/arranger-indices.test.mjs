// Indices as operators leave them, behind a real Arranger that tells little of their mappings.
import assert from 'node:assert/strict';
import { after, describe, test } from 'node:test';
import { NOT_AVAILABLE } from '../../dist/index.js';
import { faults, startFaultProxy } from '../servers/index.mjs';
import { and, leaf, not } from '../support/sqon.mjs';
import {
  allHits,
  countsByKey,
  federate,
  indexOf,
  serve,
  serveAlias,
  times,
} from './support/arranger-nodes.mjs';

const totalOf = async (federation, filters) => (await federation.query({ filters })).total;

async function behindProxy(node, fault, options) {
  const proxy = await startFaultProxy(node.graphqlUrl);
  after(proxy.stop);
  proxy.inject(fault, options);
  return { ...node, graphqlUrl: proxy.url };
}

const names = ['Female', 'female', 'École', 'Мужской', 'A@b.c', 'x*y', ''];
const records = times(35, (i) => ({
  n: i,
  lower: names[i % 7],
  upper: names[i % 7],
  folded: names[i % 7],
  unindexed: names[i % 7],
  status: i < 4 ? 'Withdrawn' : 'Active',
  dose: [0.7, 2.3, 1.1][i % 3],
  tags: ['b', 'a'],
  samples_count: i % 2,
  samples: [{ type: 'DNA', slides: [{ stain: `s${i}` }, { stain: 'plain' }] }, { type: 'RNA' }],
  a: { b: { c: { d: 'deep' } } },
}));
const normalized = (normalizer) => ({ type: 'keyword', normalizer });
const index = await indexOf(
  {
    ...{ n: 'integer', status: 'text', tags: 'keyword', 'a.b.c.d': 'keyword' },
    ...{ lower: normalized('lowercase'), upper: normalized('upper'), folded: normalized('folded') },
    unindexed: { type: 'keyword', index: false },
    dose: { type: 'scaled_float', scaling_factor: 100 },
    ...{ samples_count: 'integer', samples: 'nested', 'samples.type': 'keyword' },
    ...{ 'samples.slides': 'nested', 'samples.slides.stain': 'keyword' },
  },
  records,
  {
    analysis: {
      normalizer: {
        upper: { type: 'custom', filter: ['uppercase'] },
        folded: { type: 'custom', filter: ['asciifolding', 'lowercase'] },
      },
    },
  },
);
const node = { ...(await serve(index)), records: true };

describe('mappings that Arranger does not show', () => {
  for (const field of ['lower', 'upper', 'folded']) {
    test(`a tick selects what its bucket counts, under the normalizer of ${field}`, async () => {
      const { aggregations } = await (await federate(node)).query({ aggregations: [field] });
      const counts = countsByKey(aggregations[field]);
      const learned = await federate(node);
      for (const value of new Set([...names, ...Object.keys(counts)])) {
        const tick = leaf('in', field, [value], { literal: true });
        for (const federation of [await federate(node), learned]) {
          assert.equal(await totalOf(federation, tick), counts[value] ?? 0, value);
        }
        assert.equal(
          await totalOf(learned, not(tick)),
          records.length - (counts[value] ?? 0),
          value,
        );
      }
    });
  }

  test('`contains` finds the values of a keyword with `index: false`', async () => {
    const request = { aggregations: { unindexed: { contains: 'EMAL' } } };
    const { aggregations } = await (await federate(node)).query(request);
    assert.deepEqual(countsByKey(aggregations.unindexed), { Female: 5, female: 5 });
  });

  test('the extremes of a scaled_float are as they were written', async () => {
    const request = { aggregations: { dose: { stats: true } } };
    const { stats } = (await (await federate(node)).query(request)).aggregations.dose;
    assert.deepEqual([stats.min, stats.max], [0.7, 2.3]);
  });

  test('a filter on samples_count leaves the facets under samples whole', async () => {
    const request = { filters: leaf('in', 'samples_count', 1), aggregations: ['samples.type'] };
    const { aggregations } = await (await federate(node)).query(request);
    assert.deepEqual(countsByKey(aggregations['samples.type']), { DNA: 17, RNA: 17 });
  });
});

describe('a keyword that is really text', async () => {
  const refusal = faults.respond({ status: 400, body: { errors: [{ message: 'Not here' }] } });
  const guessed = await behindProxy(node, refusal, {
    on: ({ query }) => query?.includes('configs'),
  });
  const declared = { ...node, fields: { n: 'integer', status: 'keyword' } };

  for (const [how, each] of Object.entries({ guessed, declared })) {
    test(`fails a node whose fixed filter names it, when ${how}`, async () => {
      const federation = await federate({
        ...each,
        filter: leaf('not-in', 'status', ['Withdrawn']),
      });
      const page = await federation.search({ fields: ['n'] });
      assert.deepEqual([page.hits, page.nodes[0].status], [[], 'ERROR']);
      assert.match(page.nodes[0].errors, /fixed filter.*status/);
    });

    test(`is lacking for a clause, when ${how}`, async () => {
      const result = await (
        await federate(each)
      ).query({ filters: leaf('in', 'status', 'Withdrawn') });
      assert.deepEqual([result.nodes[0].missingFields, result.undecided], [['status'], 35]);
    });
  }
});

describe('an alias over indices with different mappings', async () => {
  const common = { site: 'keyword' };
  const row = (i) => ({ site: `site${i % 2}`, drugs: ['A', 'B'], code: i, seen: '2024-01-02' });
  const first = await indexOf(
    { ...common, drugs: 'keyword', code: 'keyword', seen: 'date', extra: 'keyword' },
    times(10, (i) => ({ ...row(i), extra: 'yes' })),
  );
  const second = await indexOf(
    { ...common, drugs: 'text', code: 'long', seen: { type: 'date', format: 'yyyy-MM-dd' } },
    times(6, row),
  );
  const alias = await serveAlias([first, second]);

  test('a field that one index holds as text is not available, and the others are exact', async () => {
    const federation = await federate(alias);
    const { total, aggregations } = await federation.query({
      aggregations: ['drugs', 'site', 'extra'],
    });
    assert.equal(total, 16);
    assert.deepEqual(countsByKey(aggregations.drugs), { [NOT_AVAILABLE]: 16 });
    assert.deepEqual(countsByKey(aggregations.site), { site0: 8, site1: 8 });
    assert.deepEqual(countsByKey(aggregations.extra), { yes: 10, __missing__: 6 });
    assert.deepEqual([aggregations.site.exact, aggregations.extra.exact], [true, true]);
  });

  test('a clause that some shards cannot judge is undecided', async () => {
    for (const filters of [
      leaf('in', 'drugs', 'A'),
      leaf('not-in', 'code', 'none'),
      leaf('gte', 'seen', '2024-01-01'),
    ]) {
      const { undecided, nodes } = await (await federate(alias)).query({ filters });
      assert.deepEqual([undecided, nodes[0].missingFields], [16, [filters.content.fieldName]]);
    }
  });

  test('a field that one index merely lacks can be filtered on', async () => {
    const federation = await federate(alias);
    assert.equal(await totalOf(federation, leaf('not-in', 'extra', 'yes')), 6);
    const before = federation.requests.length;
    assert.equal(
      await totalOf(federation, and(leaf('in', 'extra', 'yes'), leaf('in', 'site', 'site0'))),
      5,
    );
    assert.equal(federation.requests.length - before, 1);
  });

  test('a fixed filter that one index cannot apply lets no record out', async () => {
    const federation = await federate({
      ...alias,
      records: true,
      filter: leaf('not-in', 'drugs', 'A'),
    });
    const page = await federation.search({ fields: ['site'] });
    assert.deepEqual([page.hits, page.nodes[0].reason], [[], 'unsupported']);
  });
});

describe("a node's limits on a query", async () => {
  const orderBy = [{ field: 'n' }];
  const roomy = {
    ...(await serve(index, { configs: { maxDepth: 20, maxAliases: 7 } })),
    records: true,
  };

  test('a column that lies too deep is left out, and named', async () => {
    const federation = await federate(node);
    const page = await federation.search({
      orderBy,
      fields: ['n', 'a.b.c.d', 'samples.type'],
      first: 2,
    });
    assert.deepEqual(
      page.hits.map((hit) => hit.fields),
      [{ n: 0 }, { n: 1 }],
    );
    assert.equal(page.complete, false);
    assert.match(page.nodes[0].errors, /a\.b\.c\.d.*maxDepth/);
  });

  test('a field nested in a nested field is returned where the depth allows', async () => {
    const fields = ['samples.type', 'samples.slides.stain', 'a.b.c.d'];
    const page = await (await federate(roomy)).search({ orderBy, fields, first: 1 });
    assert.deepEqual(page.hits[0].fields, {
      'samples.type': ['DNA', 'RNA'],
      'samples.slides.stain': ['s0', 'plain'],
      'a.b.c.d': 'deep',
    });
    assert.equal(page.complete, true);
  });

  test('a lower limit on aliases is learnt', async () => {
    const ranges = times(7, (i) => ({ from: 5 * i, to: 5 * i + 5 }));
    const { n } = (await (await federate(roomy)).query({ aggregations: { n: { ranges } } }))
      .aggregations;
    assert.deepEqual(
      [n.exact, n.ranges.buckets.map(({ doc_count }) => doc_count)],
      [true, times(7, () => 5)],
    );
  });
});

// These versions are not on npm. A proxy makes rc.1 behave as their source says that they do.
describe('later versions, on a stand-in', async () => {
  const orderBy = [{ field: 'n' }];
  const later = await behindProxy(
    node,
    faults.rewrite((reply) => {
      const { configs, hits } = reply.data.record;
      if (configs) configs.table.maxResultsWindow = 4;
      hits?.edges?.splice(4);
      for (const { node } of hits?.edges ?? []) if ('tags' in node) node.tags = 'b';
      delete reply.errors;
    }),
  );

  for (const [how, settings] of [
    ['discovered', {}],
    ['declared', { fields: { n: 'integer' } }],
  ]) {
    test(`a page cut at maxResultsWindow is not the end, with ${how} fields`, async () => {
      const federation = await federate({ ...later, ...settings });
      const hits = await allHits(federation, { orderBy, fields: ['n'], first: 10 });
      assert.deepEqual(
        hits.map((hit) => hit.fields.n),
        records.map(({ n }) => n),
      );
    });
  }

  test('a list that is cut to its first value makes the page incomplete', async () => {
    const request = { orderBy, fields: ['n', 'lower', 'dose', 'tags'], first: 2 };
    const federation = await federate(later);
    const page = await federation.search(request);
    const next = await federation.search({ ...request, after: page.pageInfo.endCursor });
    for (const { complete, nodes } of [page, next]) {
      assert.equal(complete, false);
      assert.match(nodes[0].errors, /"tags".*isArray/);
    }
    const whole = await (await federate(node)).search(request);
    assert.deepEqual([whole.complete, whole.hits[0].fields.tags], [true, ['b', 'a']]);
  });
});

test('a field that Arranger aggregates under another name is not available', async () => {
  const odd = await indexOf({ ca19__9: 'keyword' }, [{ ca19__9: 'high' }, { ca19__9: 'low' }]);
  const federation = await federate(await serve(odd));
  const { aggregations } = await federation.query({ aggregations: ['ca19__9'] });
  assert.deepEqual(countsByKey(aggregations.ca19__9), { [NOT_AVAILABLE]: 2 });
  assert.equal(await totalOf(federation, leaf('in', 'ca19__9', 'high')), 1);
});
