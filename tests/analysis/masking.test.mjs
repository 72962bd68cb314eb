// Nodes that hide or round counts. Each is a local index behind a kind that masks its answers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { seed } from '../counts/checks.mjs';
import { indexOf } from '../local/support.mjs';
import { drawDonors, entities, shapes } from '../servers/datasets/specimens.mjs';
import { assertWithinBounds } from '../support/assert-bounds.mjs';
import { directAnalysis } from '../support/direct-analysis.mjs';
import { styles } from './masking-styles.mjs';
import { has, is, not, and, randomRequests } from './requests.mjs';

const capabilities = { terms: true, numbers: true, entities: true };

function maskingKind(index, show) {
  const mask = ({ count, missing, buckets, ...rest }) => ({
    ...rest,
    ...(count !== undefined && { count: show(count) ?? 0 }),
    ...(missing !== undefined && { missing: show(missing) ?? 0 }),
    buckets: buckets
      ?.map(({ key, count }) => ({ key, count: show(count) }))
      .filter(({ count }) => count !== undefined),
  });
  return {
    capabilities,
    discover: () => index.discover(),
    answer: (plan) => ({ answers: JSON.parse(Buffer.from(index.answer(plan))).answers.map(mask) }),
  };
}

/** `nodes` are of a dataset, each with the name of its `style`. */
async function federate(t, nodes) {
  const kinds = {};
  for (const { nodeId, records, style } of nodes) {
    kinds[`kind ${nodeId}`] = maskingKind(await indexOf(records), styles[style].show);
  }
  const remoteNodes = nodes.map(({ nodeId, fieldMap, style }) => ({
    displayName: nodeId,
    kind: `kind ${nodeId}`,
    fieldMap,
    masking: styles[style].masking,
  }));
  const federation = await createFederation({ network: { entities, remoteNodes }, kinds });
  t.after(() => federation.close());
  return federation;
}

const repeat = (length, record) => Array.from({ length }, () => record);

for (const [i, style] of Object.keys(styles).entries()) {
  test(`the truth lies within the bounds where small counts are ${style}`, async (t) => {
    const nodes = [12, 80].map((size) => ({
      nodeId: `of ${size}`,
      style,
      ...shapes.flat(drawDonors(size + i, size)),
    }));
    const federation = await federate(t, nodes);
    const next = randomRequests(seed + i);
    for (let left = 25; left > 0; left--) {
      const request = { ...next(), aggregations_filter_themselves: true };
      const result = await federation.query(request);
      assert.ok(result.complete, JSON.stringify(result.nodes));
      assert.doesNotMatch(JSON.stringify(result), /inconsistent/, JSON.stringify(request));
      assertWithinBounds(result, directAnalysis({ entities, nodes }, request), request);
    }
  });
}

test('ten sites with one patient each count from none to what ten hidden cells can hold', async (t) => {
  for (const [style, atMost] of [
    ['zero', 40],
    ['text, with no setting', 40],
    ['raised', 100],
    ['minus one, with no setting', null],
  ]) {
    const nodes = repeat(10).map((_, i) => ({
      nodeId: `site ${i}`,
      style,
      records: [{ sex: 'F' }],
    }));
    const result = await (await federate(t, nodes)).query({ aggregations: ['sex'] });
    assert.deepEqual([result.total, result.atMost, result.causes[0].code], [0, atMost, 'masked']);
    assert.deepEqual(result.aggregations.sex.buckets[0], { key: 'F', doc_count: 0, atMost });
  }
});

test('a large count is exact, a value that is left out may be there, and no cell is narrowed', async (t) => {
  const federation = await federate(t, [
    {
      nodeId: 'a',
      style: 'left out',
      records: [...repeat(120, { sex: 'F' }), ...repeat(7, { sex: 'M' })],
    },
    { nodeId: 'b', style: 'left out', records: [...repeat(50, { sex: 'M' }), { sex: 'F' }] },
  ]);
  const { total, exact, aggregations } = await federation.query({
    aggregations: { sex: { byNode: true } },
  });
  assert.deepEqual([total, exact], [178, true]);
  assert.deepEqual(aggregations.sex.buckets.slice(0, 2), [
    { key: 'F', doc_count: 120, atMost: 124, byNode: { a: 120 }, byNodeAtMost: { b: 4 } },
    { key: 'M', doc_count: 57, byNode: { a: 7, b: 50 } },
  ]);
});

test('a difference of two large counts says no more than the node would have', async (t) => {
  const donor = (i, tissue) => ({ donor_id: `d${i}`, tissue });
  const records = repeat(20).flatMap((_, i) => [
    donor(i, 'Tumour'),
    ...(i < 18 ? [donor(i, 'Normal')] : []),
  ]);
  const federation = await federate(t, [{ nodeId: 'a', style: 'zero', records }]);
  const filters = and(has(is('tissue', 'Tumour')), not(has(is('tissue', 'Normal'))));
  const { total, atMost, causes } = await federation.query({ count: 'donor', filters });
  assert.deepEqual([total, atMost, causes], [0, 4, [{ code: 'masked', nodeId: 'a' }]]);
});

test('a median of many rounded counts has narrow bounds', async (t) => {
  const records = repeat(5000).map((_, i) => ({ age: 18 + (i % 73) }));
  const federation = await federate(t, [{ nodeId: 'a', style: 'hidden and rounded', records }]);
  const { aggregations } = await federation.query({ aggregations: { age: { percentiles: [50] } } });
  const [{ atLeast, atMost }] = aggregations.age.percentiles;
  assert.ok(atLeast <= 54 && atMost >= 54 && atMost - atLeast <= 8, `${atLeast} to ${atMost}`);
});

test('a masking setting works or is refused', async () => {
  const refusals = [
    [{}, /below, roundTo or both/],
    [{ below: 1 }, /masking\.below/],
    [{ roundTo: 5, shownAs: 5 }, /needs below/],
    [{ roundTo: 5, rounding: 'down' }, /"nearest" or "up"/],
    [{ below: 5, noise: 2 }, /noise/],
  ];
  for (const [masking, message] of refusals) {
    const network = [
      { displayName: 'a', documentType: 'file', graphqlUrl: 'https://a.example/graphql', masking },
    ];
    await assert.rejects(createFederation({ network }), message);
  }
});
