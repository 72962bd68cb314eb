// Two versions of Arranger, OpenSearch and a local index, against a direct count of converted records.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFederation, toggleBucket } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { walk } from '../kinds/support/paging.mjs';
import { loadIndex, startArranger, startOpenSearch } from '../servers/index.mjs';
import { MISSING } from '../support/direct-count.mjs';
import { createRandom } from '../support/random.mjs';
import { and, leaf, not, or } from '../support/sqon.mjs';
import { assertAgrees, seed } from './checks.mjs';
import { dictionary, drawSites, years } from '../servers/datasets/clinics.mjs';

const sites = drawSites(seed);
const dataset = { nodes: Object.values(sites).map(({ converted }) => converted) };
const converted = dataset.nodes
  .flatMap(({ nodeId, records }) => records.map((record) => ({ ...record, nodeId })))
  .sort((a, b) => a.nodeId.localeCompare(b.nodeId));

const opensearch = await startOpenSearch();
const load = (name) => loadIndex(opensearch.url, 'dictionary', sites[name]);
const serve = async (name, version) =>
  startArranger({ opensearchUrl: opensearch.url, index: await load(name), version });
const [lyon, bonn] = await Promise.all([serve('Lyon', 'rc.1'), serve('Bonn', '3.0.4')]);
const local = await createLocalIndex();
await local.load(sites.Porto.records);
const remoteNodes = Object.entries({
  Lyon: { graphqlUrl: lyon.graphqlUrl, documentType: 'record' },
  Bonn: { graphqlUrl: bonn.graphqlUrl, documentType: 'record' },
  Oslo: { kind: 'opensearch', url: opensearch.url, index: await load('Oslo') },
  Porto: { kind: 'local' },
}).map(([name, entry]) => ({ displayName: name, records: true, ...entry, ...sites[name].maps }));
const federation = await createFederation({ network: { dictionary, remoteNodes }, local });
after(async () => {
  federation.close();
  await Promise.all([lyon.stop(), bonn.stop()]);
  await opensearch.stop();
});

const { pick, list, chance } = createRandom(seed);
const held = (name) => converted.flatMap((record) => record[name] ?? []);
const choices = {
  sex: [...dictionary.sex.values, 'Intersex', 'F'],
  age_group: ['Child', 'Adult', '64 to 89'],
  stage: dictionary.stage.values,
  stage_group: dictionary.stage_group.values,
  drugs: ['Aspirin', 'Cisplatin', 'Zinc', 'None known'],
  'samples.analyte': ['DNA', 'RNA'],
  smoker: ['true', 'false'],
};

function drawClause() {
  if (chance(0.6)) {
    const field = pick(Object.keys(choices));
    const values = list(1, 2, () => (chance(0.25) ? MISSING : pick(choices[field])));
    return leaf(pick(['in', 'in', 'not-in']), field, values, { literal: true });
  }
  const field = pick(['age', 'age', 'temperature']);
  const bound = () => (field === 'age' && chance(0.5) ? pick([...years, 999]) : pick(held(field)));
  const op = pick(['gt', 'gte', 'lt', 'lte', 'between', 'in']);
  return leaf(op, field, op === 'between' ? [bound(), bound()] : bound());
}
const drawFilter = () => pick([and, and, or, not])(...list(1, 2, drawClause));

test('random filters and aggregations agree with a direct count of converted records', async () => {
  const aggregations = Object.entries({
    ...Object.fromEntries(Object.keys(choices).map((name) => [name, {}])),
    drugs: { top: 2 },
    age: { stats: true, ranges: [{ to: 18 }, { from: 18, to: 64 }, { from: 64 }, {}] },
    temperature: { histogram: { interval: 0.5 } },
    seen: { stats: true, histogram: { interval: 'month' } },
  });
  await assertAgrees(federation, dataset, { aggregations: Object.fromEntries(aggregations) });
  await assertAgrees(federation, dataset, {
    aggregations: { age: { histogram: { interval: 4 } } },
  });
  for (let round = 0; round < 40; round++) {
    await assertAgrees(federation, dataset, {
      filters: drawFilter(),
      aggregations: Object.fromEntries(list(1, 2, () => pick(aggregations))),
    });
  }
});

test('a value on a bound falls where its converted value does', async () => {
  for (const field of ['age', 'temperature']) {
    for (const { records } of dataset.nodes) {
      for (const bound of records.flatMap((record) => record[field] ?? []).slice(0, 2)) {
        for (const op of ['gt', 'gte', 'lt', 'lte', 'in']) {
          await assertAgrees(federation, dataset, { filters: leaf(op, field, bound) });
        }
      }
    }
  }
});

test('a tick selects what its bucket counts, in any spelling', async () => {
  const fields = ['sex', 'drugs', 'samples.analyte', 'age_group'];
  const { aggregations } = await federation.query({ aggregations: fields });
  for (const field of fields) {
    for (const bucket of aggregations[field].buckets) {
      const { total } = await federation.query({ filters: toggleBucket(null, field, bucket) });
      assert.equal(total, bucket.doc_count, `${field}: ${bucket.key}`);
    }
  }
  const { total } = await federation.query({ filters: leaf('in', 'sex', ' NÃO BINÁRIO') });
  assert.equal(total, held('sex').filter((sex) => sex === 'Não binário').length);
});

test('codes for no value are no value under a pivot either', async () => {
  const nodesFilter = ['Lyon', 'Bonn', 'Oslo'];
  for (const op of ['in', 'not-in']) {
    const filters = { ...and(leaf(op, 'samples.analyte', [MISSING, 'DNA'])), pivot: 'samples' };
    await assertAgrees(federation, dataset, { filters, nodesFilter });
  }
});

test('stats of converted floats are as exact as the floats', async () => {
  const values = held('temperature');
  const { stats } = (await federation.query({ aggregations: ['temperature'] })).aggregations
    .temperature;
  assert.deepEqual(
    [stats.count, stats.min, stats.max],
    [values.length, Math.min(...values), Math.max(...values)],
  );
  assert.ok(Math.abs(stats.sum / values.reduce((sum, value) => sum + value) - 1) < 1e-6);
});

test('percentiles are of converted values', async () => {
  const ages = held('age').sort((a, b) => a - b);
  const request = { aggregations: { age: { percentiles: [0, 50, 100] } } };
  const { percentiles, exact } = (await federation.query(request)).aggregations.age;
  const middle = (ages.length - 1) / 2;
  const median = (ages[Math.floor(middle)] + ages[Math.ceil(middle)]) / 2;
  assert.ok(exact);
  assert.deepEqual([percentiles[0].value, percentiles[2].value], [ages[0], ages.at(-1)]);
  assert.ok(Math.abs(percentiles[1].value - median) < 1e-9);
});

test('fields() gives the dictionary in its order, and no other field is on offer', async () => {
  const fields = await federation.fields();
  const nodes = ['Bonn', 'Lyon', 'Oslo', 'Porto'];
  assert.deepEqual(
    fields,
    Object.entries(dictionary).map(([name, entry]) => ({
      name,
      ...entry,
      ...(entry.bands && { values: choices.age_group }),
      nodes: name === 'temperature' ? nodes.slice(0, 3) : nodes,
    })),
  );
  await assert.rejects(federation.query({ aggregations: ['private_note'] }), {
    code: 'unknown_field',
    message: /not a field of the dictionary/,
  });
});

test('buckets come in the order that is asked for', async () => {
  const keysOf = async (field, options) => {
    const { aggregations } = await federation.query({ aggregations: { [field]: options } });
    return aggregations[field].buckets.map(({ key }) => key).join();
  };
  const listed = 'Male,Female,Não binário,Intersex,__missing__';
  assert.equal(await keysOf('sex', { order: 'dictionary' }), listed);
  assert.equal(await keysOf('sex', { order: 'key', top: 2 }), 'Female,Male,__missing__');
  assert.equal(
    await keysOf('age_group', { order: 'dictionary' }),
    `${choices.age_group},${MISSING}`,
  );
});

test('hits hold converted values, and only fields of the dictionary', async () => {
  const { hits } = await federation.search({ first: 300, orderBy: [{ field: '_id' }] });
  assert.equal(hits.length, converted.length);
  // A site shows an empty list as it stores it, and a local index gives a date with its time.
  const comparable = ({ drugs = [], seen, ...rest }) => ({
    ...Object.fromEntries(Object.entries(rest).filter(([, value]) => value !== null)),
    drugs: [drugs].flat(),
    seen: seen?.slice(0, 10),
    ...{ id: null, nodeId: null, samples: null, 'samples.analyte': null },
  });
  for (const { nodeId, id, fields } of hits) {
    const record = converted.find((each) => each.nodeId === nodeId && each.id === id);
    assert.deepEqual(comparable(fields), comparable(record));
  }
});

/** Listed values go in the dictionary's order, then others by their text. */
function rankOf(field, value) {
  const position = (dictionary[field].values ?? choices[field])?.indexOf(value) ?? -1;
  return typeof value === 'string' ? (position < 0 ? 99 : position) : Number(value);
}

function sortedNames(orderBy) {
  const keyOf = (record, { field, direction }) => {
    const sign = direction === 'DESC' ? -1 : 1;
    const ranks = [record[field] ?? []].flat().map((value) => sign * rankOf(field, value));
    return Math.min(1e9, ...ranks);
  };
  const compare = (a, b) => orderBy.map((key) => keyOf(a, key) - keyOf(b, key)).find(Boolean) ?? 0;
  return converted.toSorted(compare).map(({ nodeId, id }) => `${nodeId}/${id}`);
}

test("an order by mapped fields holds every node's records, page by page in both directions", async () => {
  for (const [backward, ...keys] of [
    [false, 'sex'],
    [true, '-sex'],
    [false, '-age'],
    [true, 'temperature'],
    [false, 'age_group', '-smoker'],
    [true, 'stage'],
  ]) {
    const orderBy = keys.map((key) => ({
      field: key.replace('-', ''),
      direction: key.startsWith('-') ? 'DESC' : 'ASC',
    }));
    const names = await walk(federation, { orderBy, fields: [] }, 60, { backward });
    assert.deepEqual(names, sortedNames(orderBy), keys.join());
  }
  const { hits } = await federation.search({ orderBy: [{ field: 'sex' }, { field: 'age' }] });
  assert.deepEqual(hits[0].sort, ['Male', hits[0].fields.age]);
});
