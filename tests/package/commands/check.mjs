import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { donors } from './clinic.mjs';
import { fileNode, proxyOf, workplace } from './support.mjs';

const portal = 'https://portal.example';
const summaryOf = (findings) =>
  findings.map(({ nodeId, field, code }) => [nodeId, field, code].filter(Boolean).join(' '));

export default function (stage) {
  async function check(files, ...options) {
    const { run } = workplace(stage.project, files);
    const { stdout, stderr, status } = await run('check', 'site', '-f', 'json', ...options);
    const report = JSON.parse(stdout || assert.fail(stderr));
    assert.equal(status, report.findings.length > 0 ? 1 : 0);
    for (const { change } of [...report.findings, ...report.notes]) assert.ok(change.length > 20);
    const text = (code) =>
      report.findings
        .flatMap((each) => (each.code === code ? `${each.problem} ${each.change}` : []))
        .join('\n');
    return { ...report, text };
  }

  test('check finds unmapped values, dead entries, conflicts, gaps and wrong units', async () => {
    const { lyon, toronto, oslo } = stage.clinic;
    const { findings, notes, ranges, text } = await check({
      'site/network.json': {
        dictionary: {
          sex: { type: 'keyword', values: ['Female', 'Male'] },
          age: { type: 'number', unit: 'year', range: [0, 120] },
          stage: { type: 'keyword' },
          weight: { type: 'number' },
        },
        remoteNodes: [
          {
            ...lyon,
            fieldMap: { sex: 'patient.sexe', age: 'patient.age_days' },
            valueMap: { sex: { F: 'Female', M: 'Male', '?': null } },
          },
          { ...toronto, fieldMap: { sex: 'donor.sex', age: 'donor.age' } },
          { ...oslo, fieldMap: { sex: 'Sex', age: { field: 'Age', unit: 'month' } } },
          fileNode('Porto', 'porto.csv'),
        ],
      },
      'site/porto.csv': 'sex,age,stage,weight\n FEMALE,40,I,heavy\nmale,999,II,light\n',
    });
    assert.deepEqual(summaryOf(findings).sort(), [
      'Lyon age out_of_range',
      'Lyon sex dead_value_map',
      'Lyon sex unmapped_values',
      'Oslo respelt_fields',
      'Porto age out_of_range',
      'Porto weight type_conflict',
    ]);
    const men = donors.filter(({ site, sex }) => site === 'Lyon' && sex === 'Male');
    const specimens = men.reduce((sum, donor) => sum + donor.specimens, 0);
    assert.match(text('unmapped_values'), new RegExp(`values: "H" \\(${specimens}\\)\\.`));
    assert.match(text('dead_value_map'), /has: "M"\./);
    assert.match(text('out_of_range'), /"age": \{ "field": "patient.age_days", "unit": "day" \}/);
    assert.match(text('respelt_fields'), /"stage": "Stage"/);
    assert.match(notes.find(({ nodeId }) => nodeId === 'Toronto').change, /"stage": "donor.stage"/);
    assert.deepEqual(
      ranges.map(({ nodeId }) => nodeId),
      ['Lyon', 'Oslo', 'Porto', 'Toronto'],
    );
  });

  test('without a dictionary, check holds the nodes against each other', async () => {
    const files = {
      'site/a.csv': 'sex,smoker,age,site,arm\nFemale,Never,40,A,Drug\nMale,Former,60,A,DRUG\n',
      'site/b.csv': 'sex,smoker,age,site\nF,never,480,B\nM,Former,720,B\n',
    };
    const nodes = [fileNode('A', 'a.csv'), fileNode('B', 'b.csv')];
    const { findings, notes, text } = await check({ ...files, 'site/network.json': nodes });
    for (const found of [
      'B sex unmapped_values',
      'B smoker unmapped_values',
      'B age other_scale',
    ]) {
      assert.ok(summaryOf(findings).includes(found), found);
    }
    assert.ok(findings.every(({ field }) => field !== 'site'));
    assert.ok(summaryOf(notes).includes('A arm respelt_values'));
    assert.match(text('unmapped_values'), /"F": "Female", "M": "Male"/);
    assert.match(text('other_scale'), /480 to 720, against 40 to 60 on A.*months against years/);

    Object.assign(nodes[1], {
      fieldMap: { age: { field: 'age', scale: 1 / 12 } },
      valueMap: { sex: { F: 'Female', M: 'Male' }, smoker: { never: 'Never' } },
    });
    assert.deepEqual((await check({ ...files, 'site/network.json': nodes })).findings, []);
  });

  test('check names the entries that lead nowhere, and still sees the rest of that node', async () => {
    const { findings, text } = await check({
      'site/network.json': [
        {
          ...stage.clinic.toronto,
          fieldMap: { sex: 'donor.sexe', stage: 'donor.stage' },
          valueMap: {
            grade: { 1: 'Low' },
            stage: { I: 'I', II: 'II', III: 'III', IV: 'IV', V: 'IV' },
          },
        },
      ],
    });
    assert.deepEqual(summaryOf(findings), [
      'Toronto sex dead_field_map',
      'Toronto grade dead_value_map',
      'Toronto stage dead_value_map',
    ]);
    assert.match(text('dead_field_map'), /"donor.sexe".*The node has "donor.sex"\./);
  });

  test('check gets no identifier from a node', async (t) => {
    const proxy = await proxyOf(t, stage.clinic.lyon.graphqlUrl);
    const replies = [];
    proxy.inject(faults.rewrite((reply) => void replies.push(reply)));
    await check({ 'site/network.json': [{ ...stage.clinic.lyon, graphqlUrl: proxy.url }] });
    assert.match(JSON.stringify(replies), /"key":"H"/);
    assert.doesNotMatch(JSON.stringify(replies), /L1\d{3}/);
  });

  test('check and Chromium agree on which nodes a browser can reach', async (t) => {
    const { origin } = stage.browser;
    const { lyon, oslo } = stage.clinic;
    const setting = (headers) => async (request, forward) => {
      const reply = await forward();
      return { ...reply, headers: { ...reply.headers, ...headers } };
    };
    const allowing = (value) => setting({ 'access-control-allow-origin': value });
    const withToken = { requests: { headers: ['Authorization'] } };
    const cases = [
      ['any origin', true, lyon, allowing('*'), withToken],
      ['this origin', true, oslo, allowing(origin)],
      ['no headers', false, lyon, faults.dropCors()],
      ['another origin', false, lyon, allowing(portal)],
      ['two origins', false, oslo, allowing(`*, ${origin}`)],
      ['a star with cookies', false, lyon, allowing('*'), { credentials: 'include' }],
      [
        'no token header',
        false,
        lyon,
        setting({ 'access-control-allow-headers': 'content-type' }),
        withToken,
      ],
      [
        'a guarded preflight',
        false,
        oslo,
        (request, forward) =>
          request.kind === 'preflight' ? { status: 401, headers: {}, body: '' } : forward(),
      ],
    ];
    const network = [];
    for (const [displayName, , node, fault, settings] of cases) {
      const key = node.url ? 'url' : 'graphqlUrl';
      const proxy = await proxyOf(t, node[key]);
      proxy.inject(fault, { on: 'all' });
      // Nodes over one index are told apart by their filters.
      const filter = {
        op: 'not-in',
        content: { fieldName: node.url ? 'Age' : 'patient.age_days', value: [-network.length - 1] },
      };
      network.push({ ...node, displayName, [key]: proxy.url, retries: 0, filter, ...settings });
    }
    const expected = Object.fromEntries(cases.map(([name, isReachable]) => [name, isReachable]));

    const { nodes, text } = await check({ 'site/network.json': network }, '--origin', origin);
    assert.deepEqual(
      Object.fromEntries(nodes.map((node) => [node.nodeId, node.browser === 'reachable'])),
      expected,
    );
    assert.match(text('cors'), /Access-Control-Allow-Headers: Authorization/);

    const { page, close } = await stage.browser.openPage();
    t.after(close);
    const statuses = await page.evaluate(async (network) => {
      const { createFederation } = await import('/installed/index.js');
      const federation = await createFederation({
        network,
        headers: { Authorization: 'Bearer abc' },
      });
      return (await federation.query()).nodes;
    }, network);
    assert.deepEqual(
      Object.fromEntries(statuses.map((node) => [node.nodeId, node.status === 'OK'])),
      expected,
    );
  });

  test('check reports a node that fails, and a data file that would not be published', async (t) => {
    const proxy = await proxyOf(t, stage.clinic.lyon.graphqlUrl);
    proxy.inject(faults.respond({ status: 404 }));
    const { findings } = await check({
      'site/network.json': [
        { ...stage.clinic.lyon, graphqlUrl: proxy.url },
        fileNode('Outside', '../rows.csv'),
      ],
      'rows.csv': 'sex\nFemale\n',
    });
    assert.deepEqual(summaryOf(findings), ['Lyon http', 'Outside unpublished_file']);
  });
}
