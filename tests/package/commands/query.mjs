import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { exec } from '../consumer.mjs';
import { donors } from './clinic.mjs';
import { cellsOf, expect, fileNode, proxyOf, rowsOf, workplace } from './support.mjs';

const visits = `sex,age,seen
Female,31,2024-01-05
Female,45,2024-01-20
Male,62,2024-03-02
,,
Male,,2024-03-09
`;
const asJson = (request) => ['--request', JSON.stringify(request)];
const among = (fieldName, ...value) => ({ op: 'in', content: { fieldName, value } });

export default function (stage) {
  const withVisits = (...others) =>
    workplace(stage.project, {
      'site/network.json': {
        remoteNodes: [fileNode('Visits', 'data/all%20visits.csv'), ...others],
      },
      'site/data/all visits.csv': visits,
    });

  test('query prints a table, with a data file found beside network.json', async () => {
    const aggregations = {
      sex: {},
      age: { stats: true, ranges: [{ to: 40 }, { from: 40, key: 'older' }] },
      seen: { stats: true, histogram: { interval: 'month' } },
    };
    const { stdout, stderr } = await expect(
      0,
      withVisits().run('query', 'site', ...asJson({ aggregations })),
    );
    const lines = cellsOf(stdout).map((cells) => cells.join('|'));
    for (const line of [
      'Total|4',
      'Female|2',
      'All|3|31|46|62|138',
      'under 40|1',
      'older|2',
      '(no value)|1',
      '2024-02|0',
      '2024-03|2',
    ]) {
      assert.ok(lines.includes(line), `${line} in\n${stdout}`);
    }
    assert.match(stdout, /All +4 +2024-01-05 /);
    assert.equal(stderr, '');
  });

  test('query prints a cross-table as one, with a third level as further rows', async () => {
    const { run } = workplace(stage.project, {
      'network.json': [fileNode('Trial', 'trial.csv')],
      'trial.csv': 'arm,sex,age\nA,F,30\nA,F,40\nA,M,80\nB,M,50\nB,,60\n',
    });
    const ask = async (aggregations, format = 'table') =>
      (await expect(0, run('query', '.', '-f', format, ...asJson({ aggregations })))).stdout;
    const twoDeep = { arm: { aggregations: { sex: {}, age: { percentiles: [50] } } } };
    assert.deepEqual(
      cellsOf(await ask(twoDeep))
        .slice(5, -1)
        .toSpliced(2, 1),
      [
        ['sex', 'age'],
        ['arm', 'records', 'F', 'M', '(no value)', 'median'],
        ['A', '3', '2', '1', '0', '40'],
        ['B', '2', '0', '1', '1', '55'],
      ],
    );

    const age = { ranges: [{ to: 45 }, { from: 45 }], aggregations: ['sex'] };
    const threeDeep = { arm: { aggregations: { age } } };
    assert.match(
      await ask(threeDeep),
      /^arm +age +records +F +M +\(no value\)\n.*\nA +under 45 +2 +2 +0 +0$/m,
    );
    assert.match(
      await ask(threeDeep, 'csv'),
      /^field,value,field_2,value_2,field_3,value_3,count,.*^arm,B,age,45 or more,sex,M,1,/ms,
    );
  });

  test('query gives the result of the library as JSON, from a file or standard input', async () => {
    const network = { remoteNodes: [stage.clinic.toronto, stage.clinic.oslo] };
    const request = { aggregations: { 'donor.sex': { byNode: true }, Age: { histogram: true } } };
    const { run, folder } = workplace(stage.project, {
      'network.json': network,
      'request.json': request,
    });
    const program = `import { createFederation } from 'crosstally';
      const federation = await createFederation(${JSON.stringify({ network })});
      console.log(JSON.stringify(await federation.query(${JSON.stringify(request)})));`;
    const timeless = (json) =>
      JSON.parse(json, (key, value) => (['tookMs', 'asOf'].includes(key) ? 0 : value));
    const expected = timeless(
      await exec(folder, process.execPath, '--input-type=module', '--eval', program),
    );
    for (const given of [['@request.json'], ['-', { input: JSON.stringify(request) }]]) {
      const { stdout } = await expect(
        0,
        run('query', 'network.json', '-f', 'json', '-r', ...given),
      );
      assert.deepEqual(timeless(stdout), expected);
    }
  });

  test('while a node is down, no merged count is a plain number, and the status is 2', async (t) => {
    const proxy = await proxyOf(t, stage.clinic.lyon.graphqlUrl);
    proxy.inject(faults.respond({ status: 500 }));
    const { run } = withVisits({ ...stage.clinic.lyon, graphqlUrl: proxy.url });
    const request = asJson({ aggregations: { sex: { byNode: true }, age: { stats: true } } });

    const csv = await expect(2, run('query', 'site', '--format', 'csv', ...request));
    const rows = rowsOf(csv.stdout);
    const merged = rows
      .filter(({ node }) => node !== 'Visits')
      .map((row) => row.count || row.result);
    assert.deepEqual(merged.slice(0, 4), ['at least 4', 'unknown', 'at least 2', 'unknown']);
    assert.deepEqual(
      merged.filter((cell) => !Number.isNaN(Number(cell))),
      [],
    );
    assert.equal(rows.find(({ statistic }) => statistic === 'mean').result, 'about 46');
    assert.match(csv.stderr, /incomplete.*Lyon: .*500/s);

    const { stdout } = await expect(2, run('query', 'site', ...request));
    assert.match(stdout, /^Total +at least 4$/m);
    assert.match(stdout, /^Female +at least 2 +unknown +2$/m);
    assert.match(stdout, /Not exact: Lyon/);
  });

  test('query says which records a filter cannot decide, and which clause a facet ignores', async () => {
    const { run } = withVisits(stage.clinic.oslo);
    const { stdout } = await expect(
      0,
      run('query', 'site', ...asJson({ filters: among('sex', 'Male'), aggregations: ['sex'] })),
    );
    const unknown = donors.filter(({ site }) => site === 'Oslo').length;
    assert.match(stdout, new RegExp(`Undecided: ${unknown} records.*Oslo: Lacks sex`, 's'));
    assert.match(stdout, /^Female +2$.*leave out the filter on sex/ms);
  });

  test("a node's text acts neither on the terminal nor in a spreadsheet", async () => {
    const keys = [
      '\x1b[2Jgone',
      'a\u009b31m',
      'b\u202Ec',
      '=1+1',
      '@SUM(A1)',
      'a;=1+1',
      '-3',
      '北京',
    ];
    const { run } = workplace(stage.project, {
      'network.json': [fileNode('Odd', 'odd.json')],
      'odd.json': keys.map((key) => ({ key })),
    });
    const ask = async (format) =>
      (await expect(0, run('query', '.', '-f', format, ...asJson({ aggregations: ['key'] }))))
        .stdout;
    const acting = /[^\P{Cc}\n]|\u202E/u;

    const table = await ask('table');
    assert.doesNotMatch(table, acting);
    assert.match(table, /^\\u001b\[2Jgone {8}1$/m);
    assert.match(table, /^北京 {17}1$/m, 'a wide character takes two columns');
    const json = await ask('json');
    assert.doesNotMatch(json, acting);
    assert.deepEqual(
      JSON.parse(json)
        .aggregations.key.buckets.map(({ key }) => key)
        .sort(),
      keys.toSorted(),
    );
    const values = rowsOf(await ask('csv')).map(({ value }) => value);
    for (const cell of ["'=1+1", "'@SUM(A1)", "a;'=1+1", '-3'])
      assert.ok(values.includes(cell), cell);
  });

  test('a token comes from the environment, and goes only to nodes that list its header', async (t) => {
    const { lyon, toronto } = stage.clinic;
    const [closed, open] = await Promise.all(
      [lyon, toronto].map((node) => proxyOf(t, node.graphqlUrl)),
    );
    closed.inject(faults.requireToken('Bearer s3cret-token'));
    const { run } = workplace(stage.project, {
      'network.json': [
        { ...lyon, graphqlUrl: closed.url, requests: { headers: ['Authorization'] } },
        { ...toronto, graphqlUrl: open.url },
      ],
    });
    assert.match((await expect(2, run('query', '.'))).stdout, /CROSSTALLY_TOKEN_LYON/);
    for (const env of [
      { CROSSTALLY_TOKEN: 's3cret-token\n' },
      { CROSSTALLY_TOKEN: 'another', CROSSTALLY_TOKEN_LYON: 'Bearer s3cret-token' },
      { CROSSTALLY_HEADER_AUTHORIZATION: 'Bearer s3cret-token' },
    ]) {
      const { stdout, stderr } = await expect(0, run('query', '.', { env }));
      assert.doesNotMatch(stdout + stderr, /s3cret/);
    }
    assert.deepEqual(
      open.requests.filter(({ headers }) => headers.authorization),
      [],
    );

    const { stderr } = await expect(1, run('query', '.', '--token=s3cret-token'));
    assert.match(stderr, /Set CROSSTALLY_TOKEN/);
    assert.doesNotMatch(stderr, /s3cret/);
  });

  test('a mistake gives status 1 and one line that names it', async () => {
    const { run, write } = withVisits();
    const node = JSON.stringify(fileNode('Visits', 'site/data/all visits.csv'));
    write('comma.json', `{\n"remoteNodes": [${node}],\n}`);
    write('twice.json', `{ "localNode": ${node}, "localNode": ${node} }`);
    write('wide.json', Buffer.from(`\uFEFF[${node}]`, 'utf16le'));
    write('proxied.json', [
      { displayName: 'Near', kind: 'opensearch', url: '/search', index: 'i' },
    ]);
    for (const [args, message] of [
      [['nowhere.json'], /Cannot read nowhere.json: no such file/],
      [['comma.json'], /comma.json is not valid JSON: .* on line 3/],
      [['twice.json'], /localNode.* twice/],
      [['wide.json'], /not UTF-8/],
      [['proxied.json'], /add --origin/],
      [['site', '-r', "{'aggregations':[]}"], /--request is not valid JSON/],
      [['site', '-r', 'request.json'], /write @request.json/],
      [['site', ...asJson({ aggregations: ['sexx'] })], /sexx/],
    ]) {
      const { stdout, stderr } = await expect(1, run('query', ...args));
      assert.match(stderr, message);
      assert.deepEqual([stdout, stderr.trimEnd().split('\n').length], ['', 1]);
    }
    write('marked.json', `\uFEFF[${node}]`.replaceAll('\n', '\r\n'));
    assert.match((await expect(0, run('query', 'marked.json'))).stdout, /Total +4/);
  });
}
