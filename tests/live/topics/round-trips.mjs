// How many requests a view costs real nodes, and that asking early changes no result.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../../dist/index.js';
import { mappingsOf } from '../../servers/index.mjs';
import { leaf } from '../../support/sqon.mjs';
import { servers, startLastingNode } from '../network.mjs';

const { opensearchUrl } = servers[0];
const facets = ['sex', 'site', 'stage', 'study'];
const numbers = { age: 'integer', dose: 'float', seen: 'date' };
const mappings = mappingsOf({
  ...Object.fromEntries(facets.map((name) => [name, 'keyword'])),
  ...numbers,
  alive: 'boolean',
  code: 'keyword',
  tags: 'keyword',
  gene: 'keyword',
  'donor.country': 'keyword',
  born: { type: 'date', format: 'yyyy-MM-dd' },
});
const day = (days) => new Date(days * 86_400_000).toISOString();
const records = Array.from({ length: 200 }, (_, i) => ({
  sex: 'FM'[i % 2],
  site: i < 60 ? 'eye' : 'lung',
  stage: 'I',
  study: 'A',
  alive: i % 3 === 0,
  code: `code-${i}`,
  tags: ['a', `b${i % 2}`],
  gene: ['TP53', `lead-${i % 2}`, ...Array.from({ length: 8 }, (_, j) => `rare-${i}-${j}`)],
  donor: { country: 'PT' },
  age: i % 7 === 0 ? null : i >> 1,
  dose: (i - 50) / 10,
  seen: day(18_000 + 2.25 * i),
  born: day(5 * i).slice(0, 10),
}));
const histograms = Object.fromEntries(
  [...Object.keys(numbers), 'born'].map((name) => [name, { histogram: true }]),
);

let starting;

for (const kind of ['arranger', 'opensearch']) {
  /** `ask` gives a query's aggregations, and how many requests it sent once one had been answered. */
  async function open(t) {
    const { graphqlUrl, documentType, index } = await (starting ??= startLastingNode({
      mappings,
      records,
    }));
    const node = kind === 'arranger' ? { graphqlUrl, documentType } : { url: opensearchUrl, index };
    let hasReply, later;
    const federation = await createFederation({
      network: [{ displayName: 'n', kind, ...node }],
      fetch(url, init) {
        if (hasReply) later++;
        return fetch(url, init).finally(() => (hasReply = true));
      },
    });
    t.after(() => federation.close());
    return async (request) => {
      [hasReply, later] = [false, 0];
      const { aggregations } = await federation.query(request);
      for (const { exact, causes } of Object.values(aggregations))
        assert.ok(exact, JSON.stringify(causes));
      return { aggregations, later };
    };
  }

  test(`a first view of facets takes one round trip (${kind})`, async (t) => {
    for (const filters of [null, leaf('in', 'site', ['eye'])]) {
      const ask = await open(t);
      const { aggregations, later } = await ask({ aggregations: facets, filters });
      assert.deepEqual([aggregations.sex.buckets[0].doc_count, later], [filters ? 30 : 100, 0]);
    }
  });

  test(`so does one of few facets, or of one number (${kind})`, async (t) => {
    const views = [['sex'], ['code'], ['alive'], ['donor.country'], ['tags', 'alive', 'site']];
    for (const aggregations of [...views, { age: { stats: true } }, { dose: { stats: true } }]) {
      const { later } = await (await open(t))({ aggregations });
      assert.equal(later, 0, JSON.stringify(aggregations));
    }
  });

  test(`a lone field of lists gives its counts (${kind})`, async (t) => {
    const { aggregations, later } = await (await open(t))({ aggregations: ['tags'] });
    // Its buckets cannot show that Arranger's facets cover the user's records.
    assert.deepEqual(
      [aggregations.tags.buckets[0].doc_count, later],
      [200, +(kind === 'arranger')],
    );
  });

  test(`a click proves the top of a large facet in one round trip (${kind})`, async (t) => {
    const ask = await open(t);
    const aggregations = { sex: {}, gene: { top: 2 } };
    await ask({ aggregations });
    const click = await ask({ aggregations, filters: leaf('in', 'site', ['lung']) });
    const counts = click.aggregations.gene.buckets.map(({ doc_count }) => doc_count);
    assert.deepEqual([counts, click.later], [[140, 70], 0]);
  });

  test(`a number that was taken for a keyword gives its stats (${kind})`, async (t) => {
    const ask = await open(t);
    const { aggregations, later } = await ask({ aggregations: [...facets, 'age'] });
    assert.deepEqual([aggregations.age.stats.max, later], [99, 1]);
  });

  test(`a click's histograms take one round trip, and are a new federation's (${kind})`, async (t) => {
    const ask = await open(t);
    await ask({ aggregations: histograms });
    // Arranger may have to refuse a date once, which shows the field's format.
    await ask({ aggregations: histograms, filters: leaf('in', 'sex', ['F']) });
    for (const filters of [leaf('in', 'sex', ['M']), leaf('in', 'site', ['eye'])]) {
      const request = { aggregations: histograms, filters };
      const { aggregations } = await (await open(t))(request);
      assert.deepEqual(await ask(request), { aggregations, later: 0 });
    }
  });
}
