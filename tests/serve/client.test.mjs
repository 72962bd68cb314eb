// Our own client on served nodes, against a direct count.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { and, is, not, randomRequests } from '../analysis/requests.mjs';
import { seed } from '../counts/checks.mjs';
import { indexOf } from '../local/support.mjs';
import { drawDonors, entities, shapes } from '../servers/datasets/specimens.mjs';
import { assertWithinBounds, doubtsOf } from '../support/assert-bounds.mjs';
import { directAnalysis } from '../support/direct-analysis.mjs';
import { clientOf, serveRecords, times } from './support.mjs';

const declared = {
  ...{ 'donor.code': 'keyword', 'donor.sex': 'keyword', 'donor.stage': 'keyword' },
  ...{ 'donor.age': 'long', tissue: 'keyword', assays: 'keyword', purity: 'double' },
  ...{ 'donor.bmi': 'double' },
};

const settings = {
  'its defaults': [{}],
  'declared fields': [{}, { fields: declared }],
  'rows as people': [{ person: false }],
  'a high threshold and no rounding': [{ below: 11, roundTo: 1 }],
  'rounding alone': [{ below: 0, roundTo: 10 }],
  'no masking': [{ below: 0, roundTo: 1 }],
};

for (const [i, [name, [options, own]]] of Object.entries(settings).entries()) {
  test(`the truth lies within the bounds on served nodes with ${name}`, async (t) => {
    const nodes = [];
    for (const size of [14, 150]) {
      const node = { nodeId: `n${size}`, ...shapes.flat(drawDonors(size + i, size)) };
      nodes.push({ ...node, graphqlUrl: await serveRecords(t, node.records, options) });
    }
    const remote = nodes.map(({ nodeId, graphqlUrl, fieldMap }) => ({
      ...{ nodeId, graphqlUrl, fieldMap },
      ...own,
    }));
    const federation = await clientOf(t, remote, { entities });
    const next = randomRequests(seed + i);
    for (let left = 20; left > 0; left--) {
      const request = { ...next(), aggregations_filter_themselves: true };
      const result = await federation.query(request);
      const text = JSON.stringify(request);
      assert.ok(result.complete, JSON.stringify(result.nodes));
      assert.doesNotMatch(JSON.stringify(result), /inconsistent|secret-/, text);
      assertWithinBounds(result, directAnalysis({ entities, nodes }, request), request);
      if (name === 'no masking' && !text.includes('purity'))
        assert.equal(doubtsOf(result), '', text);
    }
  });
}

test('a hidden count of few people allows for all of their rows', async (t) => {
  const records = [
    ...times(30, () => ({ patient_id: 'p', ward: 'rare', doses: [1, 2, 3] })),
    ...times(100, (i) => ({ patient_id: `q${i}`, ward: 'usual', doses: [1] })),
  ];
  const client = await clientOf(t, [{ graphqlUrl: await serveRecords(t, records) }], {
    entities: { patient: { id: 'patient_id' } },
  });
  const filters = is('ward', 'rare');
  const rows = await client.query({ filters });
  assert.deepEqual([rows.total, rows.atMost], [0, 128]);
  const people = await client.query({ filters, count: 'patient' });
  assert.deepEqual([people.total, people.atMost], [0, 4]);
  const { aggregations } = await client.query({ aggregations: { doses: { percentiles: [90] } } });
  const [{ atLeast, atMost }] = aggregations.doses.percentiles;
  assert.ok((atLeast ?? -Infinity) <= 3 && 3 <= (atMost ?? Infinity), `${atLeast} to ${atMost}`);
});

test('a dictionary finds untidy values, units and codes on a served node', async (t) => {
  const spellings = ['F', ' f ', 'Female', 'FEMALE', 'H', '?'];
  const records = times(120, (i) => ({ sexe: spellings[i % 6], âge: (20 + (i % 40)) * 12 }));
  const node = {
    fieldMap: { sex: 'sexe', age: { field: 'âge', unit: 'month' } },
    valueMap: { sex: { F: 'Female', H: 'Male', '?': null } },
  };
  const dictionary = {
    sex: { type: 'keyword', values: ['Female', 'Male'] },
    age: { type: 'number', unit: 'year' },
  };
  const graphqlUrl = await serveRecords(t, records);
  const client = await clientOf(t, [{ graphqlUrl, ...node }], { dictionary });
  const older = { op: 'gte', content: { fieldName: 'age', value: 40 } };
  for (const [filters, truth] of [
    [is('sex', 'Female'), 80],
    [not(is('sex', 'Female')), 40],
    [is('sex', '__missing__'), 20],
    [and(older), 60],
  ]) {
    const { total, atMost, complete } = await client.query({ filters });
    assert.deepEqual([total, atMost, complete], [truth - 2, truth + 2, true]);
  }
  const { aggregations } = await client.query({ aggregations: ['sex'] });
  assert.deepEqual(aggregations.sex.buckets[0], { key: 'Female', doc_count: 78, atMost: 82 });
});

test('with records, a served node searches and pages as a local index does', async (t) => {
  const records = times(23, (i) => ({
    id: `r${String(i).padStart(2, '0')}`,
    note: i % 3 ? 'a grey heron flew over the lake' : 'two gulls sat on the pier all day',
    ...(i % 5 && { weight: i % 4, ringed: i % 2 === 0, seen: `2020-01-0${1 + (i % 7)}` }),
    tags: ['a*b', `t${i % 2}`],
    place: { 'zip-code': `z${i % 3}` },
  }));
  const domain = { fields: { note: 'text' } };
  const graphqlUrl = await serveRecords(t, records, { records: true, domain });
  const served = await clientOf(t, [{ graphqlUrl, records: true }]);
  const local = await createFederation({ local: await indexOf(records, domain) });
  t.after(() => local.close());

  async function pages(federation, request, isBackward) {
    const found = [];
    for (let cursor, more = true; more;) {
      const paging = isBackward ? { last: 5, before: cursor } : { first: 5, after: cursor };
      const { hits, pageInfo, complete, nodes } = await federation.search({
        ...request,
        ...paging,
      });
      assert.ok(complete, JSON.stringify(nodes));
      found.push(hits.map(({ id, fields }) => ({ id, fields })));
      cursor = isBackward ? pageInfo.startCursor : pageInfo.endCursor;
      more = isBackward ? pageInfo.hasPreviousPage : pageInfo.hasNextPage;
    }
    return found;
  }
  const fields = ['weight', 'ringed', 'seen', 'tags', 'place.zip-code'];
  for (const [field, direction, text] of [
    ['weight', 'DESC'],
    ['ringed', 'ASC', 'heron'],
    ['seen', 'ASC', '"grey heron"'],
  ]) {
    const request = { fields, text, orderBy: [{ field, direction }] };
    for (const isBackward of [false, true]) {
      assert.deepEqual(
        await pages(served, request, isBackward),
        await pages(local, request, isBackward),
      );
    }
  }
});
