// Files as nodes: their options in network.json, their names, and their types across a network.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { createFederation } from '../../dist/index.js';
import { indexOf, recordsOf } from './support.mjs';

const folder = mkdtempSync(join(tmpdir(), 'crosstally-files-'));
after(() => rmSync(folder, { recursive: true }));

let written = 0;
function fileOf(content) {
  const path = join(folder, `file ${++written}`);
  writeFileSync(path, content);
  return path;
}

/** Each node is a file's content, or that and more settings. They are named A, B and so on. */
async function federate(t, ...nodes) {
  const remoteNodes = nodes.map((node, i) => {
    const [content, settings] = [node].flat();
    return { displayName: 'ABC'[i], kind: 'local', dataUrl: fileOf(content), ...settings };
  });
  const federation = await createFederation({ network: { remoteNodes } });
  t.after(() => federation.close());
  return federation;
}

const where = (fieldName, ...value) => ({ op: 'in', content: { fieldName, value } });
const countsOf = ({ buckets }) => Object.fromEntries(buckets.map((b) => [b.key, b.doc_count]));
const namesOf = async (federation) => (await federation.fields()).map(({ name }) => name);
const recordsFound = async (federation, request) =>
  (await federation.search(request)).hits.map(({ fields }) => fields);

test('in Node, a file is read from a path or a file: URL', async (t) => {
  const path = fileOf(gzipSync('n\n1\n2\n'));
  for (const dataUrl of [path, relative('.', path), pathToFileURL(path).href]) {
    assert.equal((await (await federate(t, ['', { dataUrl }])).query({})).total, 2);
  }
  assert.equal(Object.keys(recordsOf(await indexOf(pathToFileURL(path)))).length, 2);
  const { nodes } = await (await federate(t, ['', { dataUrl: 'absent.csv' }])).query({});
  assert.match(nodes[0].errors, /dataUrl absent\.csv .*ENOENT/);
});

test('a 404 names dataUrl and the address, without its signature', async () => {
  const federation = await createFederation({
    network: { localNode: { displayName: 'A', dataUrl: 'https://a.example/x.csv?sig=secret' } },
    fetch: async () => new Response('', { status: 404 }),
  });
  const [{ reason, errors }] = (await federation.query({})).nodes;
  assert.equal(reason, 'http');
  assert.match(errors, /404.*dataUrl https:\/\/a\.example\/x\.csv(?!\?)/);
  federation.close();
});

test("a node's load takes the options, and a bad one is refused at once", async (t) => {
  const file = Buffer.from('% nota\nidade;fármacos\nanos;\n1,234;x|y\ndesconhecido;y\n', 'latin1');
  const load = {
    encoding: 'windows-1252',
    comment: '%',
    skipRows: [3],
    decimal: ',',
    missing: ['desconhecido'],
    split: { fármacos: '|' },
  };
  assert.deepEqual(await recordsFound(await federate(t, [file, { load }]), {}), [
    { idade: 1.234, fármacos: ['x', 'y'] },
    { fármacos: ['y'] },
  ]);
  for (const [settings, message] of [
    [{ load: { headerrow: 1 } }, /Did you mean "headerRow"/],
    [{ load: { decimal: ';' } }, /load.decimal must be/],
    [{ load: { encoding: 'ansi' } }, /load.encoding/],
    [{ load: { format: 'json', sheet: 1 } }, /load.sheet is for xlsx/],
    [{ headerRow: 1 }, /belongs under load/],
  ]) {
    await assert.rejects(federate(t, ['', settings]), { code: 'invalid_config', message });
  }
});

test("a node's declared fields type its file", async (t) => {
  const federation = await federate(t, ['code\n1.10\n2', { fields: { code: 'keyword' } }]);
  assert.equal((await federation.query({ filters: where('code', '1.10') })).total, 1);
});

test('names stay as written, and apart', async (t) => {
  const file = 'race___1,a__b,a.b,a,donor.gender\n1,x,y,z,F\n0,x,w,z,M\n';
  const first = { race___1: 1, a__b: 'x', 'a.b': 'y', a: 'z', 'donor.gender': 'F' };
  // The first request is read before the fields are known.
  const request = { filters: where('a.b', 'y'), aggregations: ['a__b', 'a.b'] };
  const federation = await federate(t, file);
  for (const { aggregations } of [
    await federation.query(request),
    await federation.query(request),
  ]) {
    assert.deepEqual(countsOf(aggregations.a__b), { x: 1 });
    assert.deepEqual(countsOf(aggregations['a.b']), { y: 1, w: 1 });
  }
  assert.deepEqual(await namesOf(federation), Object.keys(first).sort());
  assert.deepEqual(await recordsFound(federation, { filters: where('race___1', 1) }), [first]);
  assert.equal((await federation.query({ filters: where('a__b', 'x') })).total, 2);

  const { aggregations, total } = await federation.query({
    filters: where('donor.gender', 'F'),
    aggregations: ['donor__gender'],
  });
  assert.deepEqual([total, countsOf(aggregations.donor__gender)], [1, { F: 1, M: 1 }]);
});

test("a hit's lists line up as the objects did", async (t) => {
  const federation = await federate(t, '[{"visits":[{"kg":70},{"ward__no":"B"}]}]');
  assert.deepEqual(await recordsFound(federation, {}), [
    { 'visits.kg': [70, null], 'visits.ward__no': [null, 'B'] },
  ]);
});

test('headers that differ in case or spacing between files are one field', async (t) => {
  const federation = await federate(
    t,
    'sex,Vital Status,donor.age\nF,alive,1',
    ['Sex,vital_status,donor__age\nH,dead,2', { valueMap: { Sex: { H: 'M' } } }],
    'SEX,q1_1,q11\nF,a,b',
  );
  assert.deepEqual(await namesOf(federation), ['donor.age', 'q11', 'q1_1', 'sex', 'vital_status']);
  for (const name of ['sex', 'Sex']) {
    const { aggregations } = await federation.query({ aggregations: [name] });
    assert.deepEqual(
      [countsOf(aggregations[name]), aggregations[name].exact],
      [{ F: 2, M: 1 }, true],
    );
  }
  assert.deepEqual(
    await recordsFound(federation, { fields: ['sex'], filters: where('sex', 'M') }),
    [{ sex: 'M' }],
  );
});

const clean = 'id,age,seen\na,40,2024-01-31\nb,60,2024-02-01';
const adults = { op: '>=', content: { fieldName: 'age', value: 18 } };

test('an empty column has no type, and its records are missing', async (t) => {
  const federation = await federate(t, clean, "id,age,seen\nc,,\nd,'--,");
  assert.deepEqual(
    (await federation.fields()).filter(({ name }) => name !== 'id'),
    [
      { name: 'age', type: 'number', nodes: ['A', 'B'] },
      { name: 'seen', type: 'date', nodes: ['A', 'B'] },
    ],
  );
  const { aggregations } = await federation.query({
    aggregations: { age: {}, seen: { histogram: { interval: 'month' } } },
  });
  assert.deepEqual([aggregations.age.stats.avg, aggregations.age.exact], [50, true]);
  assert.equal(aggregations.seen.exact, true);
  for (const filters of [adults, where('age', '__missing__'), where('age', 40, 60)]) {
    const { total, exact } = await federation.query({ filters });
    assert.deepEqual([total, exact], [2, true]);
  }
  assert.equal((await federation.search({ orderBy: [{ field: 'age' }] })).hits.length, 4);
});

test('an odd value is named, and the clean node keeps its numbers', async (t) => {
  const odd = 'id,age\nc,9\nd,90+\ne,100';
  const cause = /^Row 3: "90\+" in "age" is not a number.*missing.*domain\.fields/;
  const federation = await federate(t, clean, odd);
  const [{ type, conflicts }] = await federation.fields();
  assert.deepEqual([type, conflicts.map(({ nodeId }) => nodeId)], ['number', ['B']]);
  assert.match(conflicts[0].cause, cause);
  const { aggregations, nodes } = await federation.query({ aggregations: ['age'] });
  assert.deepEqual([aggregations.age.stats.avg, nodes[1].missingFields], [50, ['age']]);
  assert.equal(nodes[0].errors, '');
  assert.match(nodes[1].errors, cause);

  // Alone it is a keyword, but its numbers are never compared as text.
  const alone = await federate(t, odd);
  const listed = await alone.query({ aggregations: ['age'] });
  assert.deepEqual(countsOf(listed.aggregations.age), { 9: 1, 100: 1, '90+': 1 });
  const compared = await alone.query({ filters: adults });
  assert.deepEqual([compared.total, compared.undecided], [0, 3]);
  assert.match(compared.nodes[0].errors, cause);

  const cured = await federate(t, clean, [odd, { load: { missing: ['90+'] } }]);
  const { total, exact } = await cured.query({ filters: adults });
  assert.deepEqual([total, exact], [3, true]);
});

test('textFields chooses where a file is searched, and curly quotes make a phrase', async (t) => {
  const file = 'title,artist,note\nOpen road,Ann,x\nRoad open,Bo,y\nPlain,Road Crew,open';
  const totals = async (federation, ...texts) => {
    const found = [];
    for (const text of texts) found.push((await recordsFound(federation, { text })).length);
    return found;
  };
  assert.deepEqual(await totals(await federate(t, file), 'road', '“open road”'), [3, 1]);
  const byTitle = await federate(t, [file, { textFields: ['title'] }]);
  assert.deepEqual(await totals(byTitle, 'road', 'ann', 'raod~'), [2, 0, 2]);
  const byTwo = await federate(t, [file, { textFields: ['title', 'artist'] }]);
  assert.deepEqual(await totals(byTwo, 'road', 'open road', 'x'), [3, 2, 0]);
});
