// Tables and percentiles on three real nodes of 60,000 records, beside paging the records.
import assert from 'node:assert/strict';
import { createFederation } from '../../dist/index.js';
import { large, mappingsOf, startNetwork, startOpenSearch } from '../servers/index.mjs';
import { createRandom } from '../support/random.mjs';
import { printTable, size, times } from './harness.mjs';
import { median, timed } from './page/timing.mjs';

const dataset = large();
const { next } = createRandom(2);
for (const node of dataset.nodes) {
  Object.assign(node.mappings.properties, mappingsOf({ bmi: 'double' }).properties);
  for (const record of node.records) record.bmi = 15 + 10 * (next() + next() + next());
}
const opensearch = await startOpenSearch();
const { network, indices, stop } = await startNetwork(dataset, {
  hub: false,
  opensearchUrl: opensearch.url,
});
const networks = {
  Arranger: network.remoteNodes,
  OpenSearch: Object.entries(indices).map(([displayName, index]) => ({
    displayName,
    kind: 'opensearch',
    url: opensearch.url,
    index,
  })),
};

/** A federation that has discovered its nodes, and a way to measure the traffic of some work. */
async function watch(nodes) {
  let bytes, rounds, answeredRound;
  const federation = await createFederation({
    network: nodes.map((node) => ({ ...node, records: true })),
    cache: false,
    timeoutMs: 300_000,
    async fetch(url, init) {
      // A request that leaves after a reply of some round belongs to the next.
      const round = answeredRound + 1;
      const response = await fetch(url, init);
      const body = await response.arrayBuffer();
      bytes += body.byteLength;
      rounds = answeredRound = Math.max(answeredRound, round);
      return new Response(body, response);
    },
  });
  await federation.fields();
  async function measure(work) {
    bytes = rounds = answeredRound = 0;
    return { ...(await timed(work)), bytes, rounds };
  }
  return { federation, measure };
}

const quartiles = { percentiles: [25, 50, 75] };
const tableOf = (variables) => ({ sex: { top: 3, aggregations: variables } });
const categories = { stage: {}, vital_status: {}, platform: {} };
const requests = {
  '8 × 5 cross-table': { strategy: { aggregations: { stage: {} } } },
  'Quartiles of a continuous number': { bmi: quartiles },
  'Quartiles of ages': { age: quartiles },
  'Table: age and four categories': tableOf({ age: quartiles, strategy: {}, ...categories }),
  'Table: age, a continuous number and three categories': tableOf({
    age: quartiles,
    bmi: quartiles,
    ...categories,
  }),
};

/** The second table, from the records. Gives the first group's median age. */
async function tableByPaging(federation) {
  const fields = ['sex', 'age', 'bmi', ...Object.keys(categories)];
  const groups = new Map();
  for (let after, more = true; more;) {
    const { hits, pageInfo } = await federation.search({
      fields,
      first: 3000,
      after,
      orderBy: [{ field: '_id' }],
    });
    for (const { fields: record } of hits) {
      if (!groups.has(record.sex)) groups.set(record.sex, { age: [], bmi: [], counts: new Map() });
      const { age, bmi, counts } = groups.get(record.sex);
      age.push(record.age);
      bmi.push(record.bmi);
      for (const name in categories) counts.set(record[name], (counts.get(record[name]) ?? 0) + 1);
    }
    [after, more] = [pageInfo.endCursor, pageInfo.hasNextPage];
  }
  return [...groups].map(([sex, { age, bmi }]) => ({ sex, age: median(age), bmi: median(bmi) }));
}

try {
  const rows = [];
  for (const [kind, nodes] of Object.entries(networks)) {
    const { federation, measure } = await watch(nodes);
    const paging = await measure(() => tableByPaging(federation));
    for (const [name, aggregations] of Object.entries(requests)) {
      const runs = [];
      const until = performance.now() + 3_000;
      do runs.push(await measure(() => federation.query({ aggregations })));
      while (runs.length < 5 && performance.now() < until);
      const { value, bytes, rounds } = runs.at(-1);
      const [result] = Object.values(value.aggregations);
      assert.ok(result.exact, JSON.stringify(result.causes));
      const ms = median(runs.map((run) => run.ms));
      const isTable = name.startsWith('Table');
      if (isTable) {
        const [{ key, aggregations: inner }] = result.buckets;
        const paged = paging.value.find(({ sex }) => sex === key);
        assert.ok(Math.abs(inner.age.percentiles[1].value - paged.age) <= 0.5);
      }
      rows.push({
        Nodes: kind,
        Request: name,
        'Time (ms)': ms,
        'Round trips': rounds,
        Replies: size(bytes),
        'Against paging': isTable ? times(paging.ms, ms) : undefined,
        'Share of its bytes (%)': isTable ? (100 * bytes) / paging.bytes : undefined,
      });
    }
    rows.push({
      Nodes: kind,
      Request: 'Paging the records',
      'Time (ms)': paging.ms,
      Replies: size(paging.bytes),
    });
    federation.close();
  }
  printTable('Tables and percentiles, after discovery', rows);
} finally {
  await stop();
  await opensearch.stop();
}
