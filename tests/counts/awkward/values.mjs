import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults, oddKeys } from '../../servers/index.mjs';
import { assertCounts } from '../../support/assert-counts.mjs';
import { MISSING, NOT_AVAILABLE, directCount } from '../../support/direct-count.mjs';
import { countsOf, sent } from '../../support/proxied-network.mjs';
import { leaf, not } from '../../support/sqon.mjs';
import { agree, dataset, federate, nodes, proxies } from './network.mjs';

const each = (names, options) => Object.fromEntries(names.map((name) => [name, options]));

test('odd keys arrive intact, and in UTF-8 order among equal counts', async () => {
  const { aggregations } = await agree({ aggregations: ['odd', 'odd_list'] });
  const keys = aggregations.odd.buckets.map(({ key }) => key);
  assert.deepEqual(new Set(keys), new Set([...oddKeys, MISSING]));
});

test('node ids such as toString and __proto__ are plain keys of byNode', async () => {
  const ids = ['toString', '__proto__', 'constructor'];
  const federation = await federate({ network: nodes.map((n, i) => ({ ...n, nodeId: ids[i] })) });
  const { aggregations } = await federation.query({
    aggregations: { status: { byNode: true }, age: { byNode: true, ranges: [{ from: 0 }] } },
  });
  for (const bucket of [aggregations.status.buckets[0], aggregations.age.ranges.buckets[0]]) {
    assert.deepEqual(new Set(Object.keys(bucket.byNode)), new Set(ids));
  }
});

test('top is exact for skewed, flat, listed, nested, mapped and odd values', () => {
  const fields = ['gene', 'barcode', 'odd_list', 'samples.tissue', 'assays', 'alpha_only'];
  return agree(
    ...[1, 3, 10, 500].map((top) => ({ aggregations: each(fields, { top, byNode: true }) })),
    ...[false, true].map((aggregations_filter_themselves) => ({
      filters: not(leaf('in', 'gene', ['GENE1', 'GENE2'])),
      aggregations: { gene: { top: 2 } },
      aggregations_filter_themselves,
    })),
  );
});

test('top asks the nodes only for the heads of a skewed field', async () => {
  await agree({ aggregations: { gene: { top: 1 } } });
  const lists = proxies.flatMap((proxy) => sent(proxy));
  assert.ok(lists.length >= proxies.length);
  for (const { query, variables } of lists) {
    const isLookUp = JSON.stringify(variables).includes('GENE');
    assert.ok(isLookUp || query.includes('max:'), query);
  }
});

test('a node that fails in a later round adds nothing, and top is redone without it', async () => {
  // The node's first list is then a short head, which settles nothing about so flat a field.
  const federation = await federate({ settings: { alpha: { singleValued: ['barcode'] } } });
  await federation.fields();
  const isLater = ({ kind }) => kind === 'count' && sent(proxies[0]).length > 1;
  proxies[0].inject(faults.respond({ status: 500 }), { on: isLater });
  const request = { aggregations: { barcode: { top: 3 }, status: {} } };
  const result = await federation.query(request);
  const { total, aggregations } = directCount(dataset, {
    ...request,
    nodesFilter: ['beta', 'gamma'],
  });
  assertCounts(result, { total, aggregations, complete: false });
  assert.deepEqual([sent(proxies[0])[0].status, sent(proxies[0]).at(-1).status], [200, 500]);
});

test('contains finds values as typed, whatever their case and special characters', () =>
  agree(
    ...['CASE', 'É', '*', '?', '\\', '🧬', '"', '_missing_', 'nothing', ''].map((contains) => ({
      aggregations: each(['odd', 'odd_list'], { contains }),
    })),
    {
      aggregations: {
        gene: { contains: 'ne1', top: 3 },
        'donor.gender': { contains: 'fem' },
        consented: { contains: 'TR' },
        'samples.tissue': { contains: 'l' },
      },
    },
  ));

test('cardinality counts distinct values, not their sum over the nodes', async () => {
  const fields = ['status', 'gene', 'donor.gender', 'alpha_only'];
  const { aggregations } = await agree({
    aggregations: each(fields, { cardinality: true, top: 1 }),
  });
  assert.equal(aggregations.status.cardinality, 4);
});

test('maps join names and values, and count a record once', async () => {
  const { aggregations } = await agree({
    aggregations: each(['donor.gender', 'donor__gender', 'assays'], { byNode: true }),
  });
  const keys = aggregations['donor.gender'].buckets.map(({ key }) => key);
  assert.deepEqual(new Set(keys), new Set(['Female', 'Male', 'Other', 'U', MISSING]));
});

test('numbers that a valueMap names are counted; any left over make the facet inexact', async () => {
  const stageWith = async (stage) => {
    const federation = await federate({ settings: { beta: { valueMap: { stage } } } });
    const request = { aggregations: ['stage'], nodesFilter: ['beta'] };
    return (await federation.query(request)).aggregations.stage;
  };
  const whole = await stageWith({ 0: 'early', 1: 'early', 2: 'early', 3: 'early', 4: 'IV' });
  const fours = dataset.nodes[1].records.filter(({ stage }) => stage === 4).length;
  assert.equal(new Map(countsOf(whole)).get('IV'), fours);
  assert.equal(whole.exact, true);
  assert.equal((await stageWith({ 4: 'IV' })).exact, false);
});

test('types that differ cost a node none of its other counts', async () => {
  const result = await agree({
    aggregations: ['consented', 'stage', 'note', 'description', 'tags'],
  });
  const counts = (name) => new Map(countsOf(result.aggregations[name]));
  const ones = dataset.nodes[1].records.filter(({ consented }) => consented === '1').length;
  assert.equal(counts('consented').get('1'), ones);
  assert.equal(counts('stage').get(NOT_AVAILABLE), result.nodes[1].hits);
  assert.equal(counts('note').get(NOT_AVAILABLE), result.nodes[2].hits);
});

test('types that differ give one answer, whichever node is discovered last', async () => {
  const request = {
    filters: not(leaf('in', 'stage', ['2'])),
    aggregations: ['stage', 'consented', 'note', 'depth'],
  };
  for (const [last, proxy] of proxies.entries()) {
    const hold = faults.hold();
    proxy.inject(hold, { on: 'discovery' });
    const call = await (await federate()).start(request);
    await call.snapshot(({ nodes }) =>
      nodes.every(({ status }, i) => i === last || status === 'OK'),
    );
    hold.release();
    assertCounts(await call.result(), directCount(dataset, request));
  }
});

test('the values of a number, which Arranger cannot list, are not called exact', async () => {
  const federation = await federate();
  const { aggregations } = await federation.query({ aggregations: { age: { cardinality: true } } });
  assert.equal(aggregations.age.exact, false);
});

test('counts past 2^31 reach JavaScript exactly', async () => {
  const large = 2 ** 31 - 1;
  const inflate = ({ data: { file } }) => {
    file.hits.total = large;
    file.aggregations.status.buckets = [{ key: 'active', doc_count: large }];
  };
  for (const proxy of proxies) proxy.inject(faults.rewrite(inflate), { on: 'count' });
  const { total, aggregations } = await (await federate()).query({ aggregations: ['status'] });
  assert.equal(total, 3 * large);
  assert.deepEqual(countsOf(aggregations.status), [['active', 3 * large]]);
});

test('a reply without its buckets costs that node alone, in either order of arrival', async () => {
  const request = { aggregations: ['status'], nodesFilter: ['alpha', 'beta'] };
  const { aggregations } = directCount(dataset, { ...request, nodesFilter: ['beta'] });
  const strip = ({ data }) => void delete data.file.aggregations.status.buckets;
  proxies[0].inject(faults.rewrite(strip), { on: 'count' });
  for (const last of [0, 1]) {
    const hold = faults.hold();
    proxies[last].inject(hold, { on: 'count' });
    const call = await (await federate()).start(request);
    await call.snapshot((snapshot) => snapshot.nodes[1 - last].status !== 'PENDING');
    hold.release();
    assertCounts(await call.result(), { aggregations, complete: false });
  }
});
