import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { couchbaseIndex } from '../../kinds/support/couchbase-stand-in.mjs';
import { serveJson } from '../../kinds/support/json-server.mjs';
import { faults } from '../../servers/index.mjs';
import { listen } from '../../support/loopback.mjs';
import { expect, proxyOf, workplace } from './support.mjs';

const sheet = (head, rows, copies = 3) => [head, ...Array(copies).fill(rows).flat(), ''].join('\n');
const digestOf = (text) => createHash('sha256').update(text).digest('hex');

export default function (stage) {
  test('init joins names and values that agree but for case and punctuation, and no others', async () => {
    const { run, read } = workplace(stage.project, {
      'north/cohort.csv': sheet('Vital Status,sex,blood,smoker', [
        'Alive,Female,A+,Ex smoker',
        'Dead,Male,A-,Never',
      ]),
      'south/cohort.csv': sheet('vital_status;SEX;blood;smoker;grade', [
        'alive;F;A+;ex-smoker;1',
        'DEAD;M;A-;Never;2',
      ]),
    });
    const { stdout } = await expect(
      0,
      run('init', 'site', 'north/cohort.csv', 'South=south/cohort.csv'),
    );
    const { dictionary, remoteNodes } = JSON.parse(read('site/network.json')).network;
    assert.deepEqual(dictionary, {
      'Vital Status': { type: 'keyword', values: ['Alive', 'Dead'] },
      sex: { type: 'keyword', values: ['Female', 'Male'] },
      blood: { type: 'keyword', values: ['A-', 'A+'] },
      smoker: { type: 'keyword', values: ['Ex smoker', 'Never'] },
      grade: { type: 'number' },
    });
    assert.deepEqual(remoteNodes, [
      { displayName: 'cohort', kind: 'local', dataUrl: 'data/cohort.csv' },
      {
        displayName: 'South',
        kind: 'local',
        dataUrl: 'data/2-cohort.csv',
        fieldMap: { 'Vital Status': 'vital_status', sex: 'SEX' },
        valueMap: { smoker: { 'ex-smoker': 'Ex smoker' } },
      },
    ]);
    assert.match(stdout, /A data file in the folder is public/);
    assert.match(stdout, /Left to decide.*It lacks grade.*"F" \(3\) and "M" \(3\)/s);

    const request = JSON.stringify({ aggregations: ['Vital Status', 'smoker'] });
    const { aggregations } = JSON.parse(
      (await expect(0, run('query', 'site', '-f', 'json', '-r', request))).stdout,
    );
    const counts = Object.values(aggregations).flatMap(({ buckets }) =>
      buckets.map((each) => each.doc_count),
    );
    assert.deepEqual(counts, [6, 6, 6, 6]);
    await expect(1, run('check', 'site'));
  });

  test('init copies no identifier, however few they are or often they repeat', async () => {
    const { run, read } = workplace(stage.project, {
      'visits.csv': sheet(
        'patient,MRN,donorId,who,contact,arm',
        [
          'Secret-a,Secret-b,Secret-c,Secret-0042,secret@a.example,Drug',
          'Secret-d,Secret-e,Secret-f,Secret-0043,secret@b.example,Placebo',
        ],
        10,
      ),
      'people.csv': 'label,arm\nSecret one,Drug\nSecret two,Drug\nSecret three,Placebo\n',
    });
    const { stdout } = await expect(0, run('init', 'site', 'visits.csv', 'people.csv'));
    assert.doesNotMatch(read('site/network.json') + stdout, /secret/i);
    const { portal, network } = JSON.parse(read('site/network.json'));
    assert.deepEqual(network.dictionary.arm.values, ['Drug', 'Placebo']);
    for (const name of ['patient', 'MRN', 'donorId']) assert.ok(portal.hidden.includes(name), name);
  });

  test('init finds the type of a production Arranger node, and sends a token only if asked', async (t) => {
    const { lyon, toronto } = stage.clinic;
    const [closed, open] = await Promise.all(
      [lyon, toronto].map((node) => proxyOf(t, node.graphqlUrl)),
    );
    closed.inject(faults.requireToken('Bearer s3cret'));
    const refusal = { errors: [{ message: 'GraphQL introspection is not allowed' }] };
    open.inject(faults.respond({ status: 400, body: refusal }), {
      on: ({ query }) => /__schema|__type\b/.test(query),
    });
    const { run, read, path } = workplace(stage.project);
    const sources = [`Lyon=${closed.url}`, `Toronto=${new URL(open.url).origin}`];

    assert.match(
      (await expect(1, run('init', 'site', ...sources))).stderr,
      /CROSSTALLY_TOKEN.*Nothing was written/s,
    );
    assert.equal(existsSync(path('site')), false);
    await expect(0, run('init', 'site', ...sources, { env: { CROSSTALLY_TOKEN: 's3cret' } }));
    const { dictionary, remoteNodes } = JSON.parse(read('site/network.json')).network;
    assert.deepEqual(remoteNodes, [
      { ...lyon, graphqlUrl: closed.url, requests: { headers: ['Authorization'] } },
      { ...toronto, graphqlUrl: open.url },
    ]);
    assert.deepEqual(
      dictionary['patient.sexe'],
      { type: 'keyword' },
      'only members see its values',
    );
    assert.deepEqual(
      open.requests.filter(({ headers }) => headers.authorization),
      [],
    );
  });

  test('init takes a data file by its URL, and an index of a stand-in for Couchbase', async (t) => {
    const index = couchbaseIndex('p', [{ id: '1', sex: 'Male' }], { sex: 'keyword' });
    const fts = await serveJson(({ body }) => index(body));
    const host = await listen((_, response) => response.end('sex\nFemale\n'));
    t.after(() => Promise.all([fts.stop(), host.stop()]));
    const { run, read } = workplace(stage.project);
    await expect(
      0,
      run('init', 'site', `${fts.origin}/api/index/items`, `${host.origin}/porto.csv`),
    );
    assert.deepEqual(JSON.parse(read('site/network.json')).network.remoteNodes, [
      { displayName: 'items', kind: 'couchbase', url: fts.origin, index: 'items' },
      { displayName: 'porto', kind: 'local', dataUrl: `${host.origin}/porto.csv` },
    ]);
    assert.match((await expect(0, run('query', 'site'))).stdout, /Total +2/);
  });

  test('init refuses what it cannot use, and writes nothing', async () => {
    const { oslo } = stage.clinic;
    const { run, folder } = workplace(stage.project, {
      'a.csv': 'sex\nFemale\n',
      'copy.csv': 'sex\nFemale\n',
      'latin.csv': Buffer.from('town\nSão Paulo\n', 'latin1'),
    });
    const index = `${oslo.url}/${oslo.index}`;
    for (const [args, message] of [
      [['site', 'b.csv'], /no file b.csv/],
      [['a.csv', 'copy.csv'], /Name the folder first/],
      [['site', 'a.csv', 'copy.csv'], /counted twice/],
      [['site', index, index], /counted twice/],
      [['site', 'latin.csv'], /latin.csv.*encoding.*--load/],
      [['site', oslo.url], /SERVER\/INDEX/],
      [['site', index.replace('//', '//admin:s3cret@')], /^(?!.*s3cret).*holds a password/],
      [['site', '--update'], /no portal to update/],
    ]) {
      assert.match((await expect(1, run('init', ...args))).stderr, message);
    }
    assert.deepEqual(readdirSync(folder).sort(), ['a.csv', 'copy.csv', 'latin.csv']);

    await expect(0, run('init', 'site', 'latin.csv', '--load', '{"encoding":"windows-1252"}'));
    assert.match(
      (await run('query', 'site', '-r', '{"aggregations":["town"]}')).stdout,
      /São Paulo +1/,
    );
  });

  test("init never overwrites the operator's work", async () => {
    const { run, read } = workplace(stage.project, {
      'a.csv': 'sex\nFemale\n',
      'drafted/network.json': 'mine',
      'homepage/index.html': 'mine',
      'stocked/data/a.csv': 'mine',
      'stocked/icon.svg': 'mine',
    });
    assert.match((await expect(1, run('init', 'drafted', 'a.csv'))).stderr, /never overwritten/);
    assert.match(
      (await expect(1, run('init', 'homepage', 'a.csv'))).stderr,
      /overwrite index.html/,
    );
    await expect(0, run('init', 'stocked', 'a.csv'));
    await expect(0, run('init', 'drafted'));
    for (const name of [
      'drafted/network.json',
      'homepage/index.html',
      'stocked/data/a.csv',
      'stocked/icon.svg',
    ]) {
      assert.equal(read(name), 'mine', name);
    }
    assert.match(read('drafted/index.html'), /assets\/portal.js/);
  });

  test("--update renews the portal's own files, and no others", async () => {
    const { run, read, write, path } = workplace(stage.project);
    await expect(0, run('init', 'site'));
    const current = read('site/assets/portal.js');
    const list = JSON.parse(read('site/assets/portal-files.json'));
    function pretendOlder(files) {
      for (const [name, content] of Object.entries(files)) {
        write(`site/${name}`, content);
        list.files[name] = digestOf(content);
      }
      write('site/assets/portal-files.json', list);
    }
    const own = ['network.json', 'icon.svg', 'index.html', 'assets/logo.svg'];
    for (const name of own) write(`site/${name}`, 'mine');
    pretendOlder({ 'assets/portal.js': 'older', 'assets/chunk-OLD.js': 'older' });

    assert.match((await expect(1, run('init', 'site'))).stderr, /--update/);
    await expect(0, run('init', 'site', '--update'));
    assert.equal(read('site/assets/portal.js'), current);
    assert.equal(existsSync(path('site/assets/chunk-OLD.js')), false);
    for (const name of own) assert.equal(read(`site/${name}`), 'mine', name);

    // Both the operator and the new version have changed this one.
    pretendOlder({ 'assets/portal.js': 'older', 'assets/style.css': 'older' });
    write('site/assets/style.css', 'mine');
    assert.match((await expect(1, run('init', 'site', '--update'))).stderr, /assets\/style.css/);
    assert.deepEqual(
      [read('site/assets/style.css'), read('site/assets/portal.js')],
      ['mine', 'older'],
    );
  });
}
