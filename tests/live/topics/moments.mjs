// Real nodes whose records change, or that are asked a lot at once.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../../dist/index.js';
import { mappingsOf, startNode } from '../../servers/index.mjs';
import { countsOf } from '../../support/proxied-network.mjs';
import { leaf } from '../../support/sqon.mjs';
import { servers } from '../network.mjs';

const { opensearchUrl } = servers[0];
const mappings = mappingsOf({ sex: 'keyword', site: 'keyword', age: 'float' });

/** Starts one index, and gives a federation for each kind of node that can serve it. */
async function bothKinds(t, content) {
  const server = await startNode({ mappings, opensearchUrl, ...content });
  t.after(server.stop);
  const { graphqlUrl, documentType, index } = server;
  // In Node, as a browser's few connections to a host would hold a burst back.
  const federations = await Promise.all(
    [
      { graphqlUrl, documentType },
      { kind: 'opensearch', url: opensearchUrl, index },
    ].map((node) => createFederation({ network: [{ displayName: 'n', ...node }] })),
  );
  for (const federation of federations) t.after(() => federation.close());
  return { federations, index };
}

test('after records are added, changed or deleted, a result is of one moment', async (t) => {
  const record = { sex: 'F', site: 'lung', age: 20 };
  const { federations, index } = await bothKinds(t, { records: [record, record, record] });
  const other = JSON.stringify({ sex: 'M', site: 'skin', age: 80 });
  for (const [method, id, expected] of [
    ['PUT', 'new', [4, 'F,3,M,1', 'lung,3,skin,1']],
    ['PUT', '0', [4, 'F,2,M,2', 'lung,2,skin,2']],
    ['DELETE', 'new', [3, 'F,2,M,1', 'lung,2,skin,1']],
  ]) {
    for (const federation of federations) {
      federation.clearCache();
      await federation.query({ aggregations: ['sex'] });
    }
    await fetch(`${opensearchUrl}/${index}/_doc/${id}?refresh`, {
      method,
      headers: { 'Content-Type': 'application/json' },
      body: method === 'PUT' ? other : undefined,
    });
    for (const federation of federations) {
      const before = Date.now();
      const request = { aggregations: ['sex', 'site'] };
      const { total, aggregations, nodes } = await federation.query(request);
      const facets = Object.values(aggregations).map((facet) => countsOf(facet).join());
      assert.deepEqual([total, ...facets], expected);
      assert.ok(before <= nodes[0].asOf && nodes[0].asOf <= Date.now());
      assert.equal((await federation.query(request)).nodes[0].asOf, nodes[0].asOf);
    }
  }
});

test('a burst of searches on five shards makes the node reject none', async (t) => {
  const records = Array.from({ length: 5000 }, (_, i) => ({
    sex: 'F',
    site: `site ${i}`,
    age: (i % 400) / 4,
  }));
  const { federations } = await bothKinds(t, { records, shards: 5 });
  const pool = async () => {
    const stats = await (await fetch(`${opensearchUrl}/_nodes/stats/thread_pool`)).json();
    return Object.values(stats.nodes)[0].thread_pool.search;
  };
  const before = await pool();
  // No float has these edges, so each of the 500 buckets is counted by itself.
  const request = {
    filters: leaf('in', 'site', ['*e*']),
    aggregations: { age: { histogram: { interval: 0.2 } } },
  };
  for (const federation of federations) {
    const { complete, aggregations } = await federation.query(request);
    const sum = aggregations.age.histogram.buckets.reduce((all, each) => all + each.doc_count, 0);
    assert.deepEqual([complete, sum], [true, 5000]);
  }
  assert.equal((await pool()).rejected, before.rejected);
});
