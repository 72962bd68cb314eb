// What a served node says to any GraphQL client, and what it keeps back.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { and, is } from '../analysis/requests.mjs';
import { dataOf, post, replyTo, serveRecords, times } from './support.mjs';

const usual = (i) => ({
  patient_id: `secret-${i}`,
  sex: i < 62 ? 'F' : 'M',
  diagnosis: i < 41 ? 'Gout' : i < 83 ? 'Asthma' : 'Flu',
  age: 30 + (i % 40),
  born: `19${50 + (i % 40)}-03-04`,
  alive: i % 2 === 0,
});
// One patient has many rows, and is extreme in everything.
const rare = { patient_id: 'secret-x', diagnosis: 'Kuru', age: 103, born: '1919-07-09' };
const records = [...times(100, usual), ...times(9, () => ({ ...rare, 'secret-x score': 7 }))];
const list = 'buckets{key doc_count}';
const pairs = ({ buckets }) => buckets.map(({ key, doc_count }) => [key, doc_count]);

test('every route to a count is masked by people, and the reply says how', async (t) => {
  const url = await serveRecords(t, records);
  const { data, extensions } = await replyTo(
    url,
    `hits{total} configs{extended} aggregations{
      sex{${list}} diagnosis{${list} bucket_count cardinality first:buckets(max:1){key}}
      alive{buckets{key key_as_string}} patient_id{${list} bucket_count cardinality}
      age{${list} histogram(interval:20){${list}} range(ranges:[{to:50},{from:100}]){${list}}}
    }`,
  );
  const { sex, diagnosis, patient_id, age, alive } = data.file.aggregations;
  assert.deepEqual(extensions.masking, { below: 5, roundTo: 5 });
  assert.equal(data.file.hits.total, 110);
  assert.deepEqual(pairs(sex), [
    ['F', 60],
    ['M', 40],
  ]);
  assert.deepEqual(pairs(diagnosis), [
    ['Asthma', 40],
    ['Gout', 40],
    ['Flu', 15],
  ]);
  assert.deepEqual([diagnosis.bucket_count, diagnosis.cardinality], [3, 0]);
  assert.deepEqual(alive.buckets[0], { key: '0', key_as_string: 'false' });
  assert.deepEqual(patient_id, { buckets: [], bucket_count: 0, cardinality: 100 });
  assert.deepEqual(age.buckets, []);
  assert.deepEqual(pairs(age.histogram), [
    ['20', 30],
    ['40', 50],
    ['60', 20],
  ]);
  assert.deepEqual(pairs(age.range), [
    ['*-50.0', 60],
    ['100.0-*', 0],
  ]);
  assert.doesNotMatch(JSON.stringify([data, extensions]), /secret|Kuru/);
});

test('the order of values that are shown alike is not that of their true counts', async (t) => {
  const url = await serveRecords(
    t,
    times(20, (i) => ({ ward: i < 9 ? 'a' : 'b' })),
  );
  const { aggregations } = await dataOf(url, `aggregations{ward{buckets(max:1){key doc_count}}}`);
  assert.deepEqual(pairs(aggregations.ward), [['a', 10]]);
});

test('a filter that one person meets is answered as one that nobody does', async (t) => {
  const url = await serveRecords(t, records);
  const selection = `hits(filters:$filters){total} aggregations(filters:$filters){
    sex{${list} cardinality} patient_id{cardinality}
    age{stats{count min max sum avg} histogram(interval:1){${list}}} born{stats{count min max}}}`;
  assert.deepEqual(
    await replyTo(url, selection, and(is('diagnosis', 'Kuru'))),
    await replyTo(url, selection, and(is('diagnosis', 'No such thing'))),
  );
});

test('extremes are round and the same under every filter, and sums are coarse', async (t) => {
  const url = await serveRecords(t, records);
  const statsUnder = async (filters) => {
    const selection = `aggregations(filters:$filters){age{stats{count min max sum}} born{stats{min max}}}`;
    const { age, born } = (await dataOf(url, selection, filters)).aggregations;
    return {
      ...age.stats,
      years: Object.values(born.stats).map((ms) => new Date(ms).toISOString()),
    };
  };
  const years = ['1900-01-01T00:00:00.000Z', '2000-01-01T00:00:00.000Z'];
  assert.deepEqual(await statsUnder(), { count: 110, min: 20, max: 120, sum: 52 * 110, years });
  const few = { count: 15, min: 20, max: 120, sum: 40 * 15, years };
  assert.deepEqual(await statsUnder(and(is('diagnosis', 'Flu'))), few);
});

test('the extremes hold every value, whatever its size', async (t) => {
  for (const [low, high] of [
    [0.1, 0.7],
    [-3, -3],
    [0, 0],
    [1e-9, 3e-9],
    [-1e300, 1e300],
    [1e15, 1e15 + 2],
  ]) {
    const url = await serveRecords(
      t,
      times(10, (i) => ({ x: i % 2 ? low : high })),
    );
    const { min, max, avg } = (await dataOf(url, 'aggregations{x{stats{min max avg}}}'))
      .aggregations.x.stats;
    assert.ok(min <= low && high < max && min <= avg && avg <= max, `${min} ${avg} ${max}`);
  }
});

test('no record, id or field that is not on offer can be asked for', async (t) => {
  const url = await serveRecords(t, records, { fields: ['sex', 'patient_id'] });
  const native = (query) => ({
    op: 'native',
    content: { kind: 'crosstally', query: JSON.stringify(query) },
  });
  const total = 'hits(filters:$filters){total}';
  for (const [selection, filters, message] of [
    ['hits{edges{node{id sex}}}', null, /counts only/],
    ['hits(sort:[{fieldName:"sex"}]){edges{searchAfter}}', null, /counts only/],
    [`aggregations{diagnosis{${list}}}`, null, /Cannot query field "diagnosis"/],
    [total, and(is('diagnosis', 'Gout')), /offers no field "diagnosis"/],
    [total, native({ op: 'terms', field: 'diagnosis', values: ['Gout'] }), /offers no field/],
    [total, native({ op: 'text', values: ['0gout'] }), /offers no field/],
    [total, native({ op: 'text', field: 'sex' }), /malformed/],
    [total, and(is('patient_id', 'secret-1*')), /identifier/],
    [total, and(is('sex', '(F())(*){0}')), /regular expressions/],
    [total, { op: 'nonsense' }, /no SQON operator/],
  ]) {
    assert.match((await replyTo(url, selection, filters)).errors[0].message, message);
  }
  const schema = await (await post(url, '{__schema{types{fields{name}}}}')).text();
  assert.doesNotMatch(schema, /diagnosis|secret/);
});

test('without a threshold, ids are still not listed', async (t) => {
  const url = await serveRecords(t, records, { below: 0, roundTo: 1 });
  const { data, errors, extensions } = await replyTo(
    url,
    `aggregations{patient_id{${list} cardinality} diagnosis{bucket_count} age{stats{max}}}`,
  );
  assert.match(errors[0].message, /identifier/);
  assert.equal(extensions.masking, undefined);
  assert.deepEqual(data.file.aggregations, {
    patient_id: { buckets: null, cardinality: 101 },
    diagnosis: { bucket_count: 4 },
    age: { stats: { max: 103 } },
  });
});

test('people are found under the usual names of their ids, and sites are not taken for them', async (t) => {
  for (const name of ['donorID', 'Patient No', 'MRN', 'subject', 'submitter_id']) {
    const rows = times(205, (i) => ({ [name]: `secret-${i % 41}`, site_id: `s${i % 10}` }));
    const field = name.replace(' ', '_');
    const selection = `aggregations{${field}{${list}} site_id{${list}}}`;
    const { aggregations } = await dataOf(await serveRecords(t, rows), selection);
    assert.deepEqual(
      [aggregations[field].buckets, aggregations.site_id.buckets.length],
      [[], 10],
      name,
    );
  }
});

test('plain SQON is read as Arranger reads it, and a facet ignores its own clause', async (t) => {
  const url = await serveRecords(t, records);
  const born = { op: '>=', content: { fieldName: 'born', value: '1950-01-01' } };
  const { hits, aggregations } = await dataOf(
    url,
    `hits(filters:$filters){total} aggregations(filters:$filters){sex{${list}}}`,
    and(is('sex', 'F'), is('alive', true), born),
  );
  assert.deepEqual(
    [hits.total, pairs(aggregations.sex)],
    [
      30,
      [
        ['F', 30],
        ['M', 20],
      ],
    ],
  );
});
