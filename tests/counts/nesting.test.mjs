// One list of children, stored as Arranger, OpenSearch and a local index each store it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { createFederation, toggleBucket } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { loadIndex, mappingsOf, startArranger, startOpenSearch } from '../servers/index.mjs';
import { MISSING, directCount } from '../support/direct-count.mjs';
import { createRandom } from '../support/random.mjs';
import { and, leaf, not, or } from '../support/sqon.mjs';
import { assertAgrees, seed } from './checks.mjs';

const { pick, chance, list, maybe } = createRandom(seed);
const values = { sex: ['F', 'M'], analyte: ['DNA', 'RNA'], tissue: ['Normal', 'Tumour', 'Blood'] };
const fieldMap = { analyte: 'specimens.kind', tissue: 'specimens.site' };
const mappings = mappingsOf({
  sex: 'keyword',
  specimens: 'nested',
  'specimens.kind': 'keyword',
  'specimens.site': 'keyword',
});
const drawChild = () => ({
  kind: maybe(0.8, () => pick(values.analyte)),
  site: maybe(0.8, () => pick(values.tissue)),
});
const records = list(120, 120, () => ({
  sex: pick(values.sex),
  specimens: maybe(0.9, () => list(0, 3, drawChild)),
}));
const datasetOf = (own) => ({ nodes: [{ nodeId: 'One', records: own, mappings, fieldMap }] });

async function federateOne(node, local) {
  const network = [{ displayName: 'One', fieldMap, ...node }];
  const federation = await createFederation({ network, local });
  after(() => federation.close());
  return federation;
}

async function federateLocal(own) {
  const local = await createLocalIndex();
  await local.load(own);
  return federateOne({ kind: 'local' }, local);
}

const opensearch = await startOpenSearch();
const opensearchUrl = opensearch.url;
const index = await loadIndex(opensearchUrl, 'specimens', { records, mappings });
const { graphqlUrl, documentType, stop } = await startArranger({ opensearchUrl, index });
after(() => stop().then(opensearch.stop));
const federations = {
  Arranger: await federateOne({ graphqlUrl, documentType }),
  OpenSearch: await federateOne({ kind: 'opensearch', url: opensearchUrl, index }),
  'a local index': await federateLocal(records),
};

function drawClause() {
  const field = pick(['analyte', 'analyte', 'tissue', 'tissue', 'sex']);
  const value = list(1, 2, () => (chance(0.25) ? MISSING : pick(values[field])));
  return leaf(pick(['in', 'in', 'not-in', 'some-not-in']), field, value);
}
const drawTree = (depth) =>
  depth > 0 && chance(0.5)
    ? pick([and, or, not])(...list(1, 2, () => drawTree(depth - 1)))
    : drawClause();
const onOneSample = (...content) => ({ ...and(...content), pivot: 'samples' });
const drawPivot = () => onOneSample(...list(1, 2, () => drawTree(1)));

for (const [kind, federation] of Object.entries(federations)) {
  test(`on ${kind}, negation and absence are about all of a record's children`, async () => {
    for (let round = 0; round < 25; round++) {
      const request = { filters: drawTree(2), aggregations: ['analyte', 'tissue'] };
      await assertAgrees(federation, datasetOf(records), request);
    }
  });

  test(`on ${kind}, a tick selects what its bucket counts, childless records too`, async () => {
    const { buckets } = (await federation.query({ aggregations: ['analyte'] })).aggregations
      .analyte;
    const empty = records.filter(({ specimens = [] }) => specimens.every(({ kind }) => !kind));
    assert.equal(buckets.find(({ key }) => key === MISSING).doc_count, empty.length);
    for (const bucket of buckets) {
      const { total } = await federation.query({ filters: toggleBucket(null, 'analyte', bucket) });
      assert.equal(total, bucket.doc_count, bucket.key);
    }
  });
}

const dnaNotTumour = onOneSample(leaf('in', 'analyte', 'DNA'), not(leaf('in', 'tissue', 'Tumour')));

for (const kind of ['Arranger', 'OpenSearch']) {
  test(`on ${kind}, one child meets a pivot's whole group, under plain names`, async () => {
    const { total } = await federations[kind].query({ filters: dnaNotTumour });
    const isWanted = (child) => child.kind === 'DNA' && child.site !== 'Tumour';
    assert.equal(total, records.filter(({ specimens }) => specimens?.some(isWanted)).length);
    for (let round = 0; round < 40; round++) {
      const filters = chance(0.2) ? not(drawPivot()) : drawPivot();
      await assertAgrees(federations[kind], datasetOf(records), {
        filters,
        aggregations: ['tissue'],
        aggregations_filter_themselves: true,
      });
    }
  });
}

test('a local index answers a pivot where each record has one child, and no other', async () => {
  const rows = records.map(({ sex }) => ({ sex, specimens: drawChild() }));
  const federation = await federateLocal(rows);
  for (let round = 0; round < 40; round++) {
    const request = { filters: drawPivot() };
    const { total } = await federation.query(request);
    assert.equal(total, directCount(datasetOf(rows), request).total, JSON.stringify(request));
  }
  const { nodes } = await federations['a local index'].query({ filters: dnaNotTumour });
  assert.match(nodes[0].errors, /cannot tell whether one child/);
});

test('a local index compares the whole of a text', async () => {
  const local = await createLocalIndex({ domain: { fields: { status: 'text' } } });
  await local.load(['Withdrawn', 'Not withdrawn', 'Active'].map((status) => ({ status })));
  const filter = leaf('not-in', 'status', ['Withdrawn']);
  const federation = await federateOne({ kind: 'local', fieldMap: {}, filter }, local);
  const { buckets } = (await federation.query({ aggregations: ['status'] })).aggregations.status;
  assert.deepEqual(
    buckets.map(({ key }) => key),
    ['Active', 'Not withdrawn'],
  );
});
