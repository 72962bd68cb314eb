// Real Guppy servers on OpenSearch. Only Arborist, which says who may read what, is a stand-in.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createFederation } from '../../dist/index.js';
import { and, is, not } from '../analysis/requests.mjs';
import { seed } from '../counts/checks.mjs';
import { commons, lists } from '../servers/datasets/commons.mjs';
import { loadIndex, startArranger, startGuppy, startOpenSearch } from '../servers/index.mjs';
import { assertWithinBounds, doubtsOf } from '../support/assert-bounds.mjs';
import { directAnalysis } from '../support/direct-analysis.mjs';
import { directMatches } from '../support/direct-count.mjs';
import { createRandom, randomFilters } from '../support/random.mjs';
import { directOrder } from './support/catalogue.mjs';
import { walk } from './support/paging.mjs';

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const or = (...content) => ({ op: 'or', content });
const MISSING = '__missing__';
const limit = 5;
const masking = { below: limit };

const node = commons('guppy', 1);
const only = (...projects) => ({
  ...node,
  records: node.records.filter(({ project }) => projects.includes(project)),
});

const opensearch = await startOpenSearch();
const index = await loadIndex(opensearch.url, 'commons', node);
const running = [];
after(async () => {
  await Promise.all(running.map((server) => server.stop()));
  await opensearch.stop();
});

const started = new Map();
function serve(options) {
  const key = JSON.stringify(options);
  const readable = { guest: ['/open'], member: ['/open', '/closed'] };
  const start = async () => {
    const settings = { opensearchUrl: opensearch.url, index, limit, readable, lists, ...options };
    const server = await startGuppy(settings);
    running.push(server);
    return server;
  };
  if (!started.has(key)) started.set(key, start());
  return started.get(key);
}

async function federate(t, server, { token, others = [], fetch, network, ...settings } = {}) {
  const own = { displayName: 'guppy', ...(await serve(server)).settings, ...settings };
  const federation = await createFederation({
    network: {
      ...network,
      remoteRequests: { headers: ['Authorization'] },
      remoteNodes: [own, ...others],
    },
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    timeoutMs: 120_000,
    fetch,
  });
  t.after(() => federation.close());
  return federation;
}

async function ask(federation, request, nodes = [node]) {
  const result = await federation.query({ ...request, aggregations_filter_themselves: true });
  assertWithinBounds(result, directAnalysis({ nodes }, request), request);
  assert.doesNotMatch(
    doubtsOf(result),
    /inconsistent|rejected|invalid|pending/,
    JSON.stringify(request),
  );
  return result;
}

async function askExactly(federation, request, nodes) {
  const result = await ask(federation, request, nodes);
  assert.equal(doubtsOf(result), '', JSON.stringify(request));
  return result;
}

const libre = { tier: 'libre' };
const regular = { tier: 'regular' };
const facets = { sex: {}, stage: {}, drugs: {} };
const aggregationChoices = [
  facets,
  { stage: { top: 2 } },
  { age: { stats: true, histogram: { interval: 25 }, percentiles: [0, 50, 90] } },
  { bmi: { stats: true, histogram: { interval: 7.5 }, percentiles: [33.3] } },
  { doses: { stats: true, histogram: { interval: 10 } } },
  { age: { ranges: [{ to: 40 }, { from: 40, to: 60 }, { from: 60 }] } },
  { 'visits.day': { stats: true, histogram: { interval: 5 } } },
  { sex: { aggregations: { stage: {}, age: { stats: true } } } },
];

describe('seeded filters give the direct count', () => {
  const cases = [
    ['libre', libre, {}, node],
    ['private, for a guest', { tier: 'private' }, {}, only('/open')],
    ['private, with a token', { tier: 'private' }, { token: 'member' }, only('/open', '/closed')],
    ['regular, for a guest', regular, { masking }, node],
    ['regular, with a token and no setting', regular, { token: 'member' }, node],
    ['regular for one index', { ...regular, isPerIndex: true }, { masking }, node],
  ];
  for (const [i, [name, server, settings, visible]] of cases.entries()) {
    test(name, async (t) => {
      const federation = await federate(t, server, settings);
      const nextFilter = randomFilters({ nodes: [node] }, seed + i, { depth: 2 });
      const { pick } = createRandom(seed + i);
      const isMasked = server.tier === 'regular';
      for (const aggregations of aggregationChoices) {
        const result = await ask(federation, { aggregations }, [visible]);
        assert.match(doubtsOf(result), isMasked ? /^(guppy: masked(; )?)*$/ : /^$/);
      }
      for (let answered = 0, asked = 0; answered < 10; asked++) {
        assert.ok(asked < 100, 'Too many filters are refused.');
        const request = { filters: nextFilter(), aggregations: pick(aggregationChoices) };
        const [status] = (await federation.query({ filters: request.filters })).nodes;
        if (status.status === 'OK') {
          const { exact, causes } = await ask(federation, request, [visible]);
          assert.ok(exact || (isMasked && causes[0].code === 'masked'));
          answered++;
        } else {
          assert.equal(status.reason, 'unsupported', `${status.errors}`);
        }
      }
    });
  }
});

describe('filters', () => {
  const traps = [
    and(clause('gte', 'age', 20), clause('lt', 'age', 70), clause('gt', 'bmi', 18)),
    and(clause('gte', 'age', 40), clause('lt', 'bmi', 22)),
    or(clause('lt', 'age', 18), clause('gt', 'age', 65)),
    clause('between', 'doses', [10, 12]),
    is('stage', 'no data'),
    is('stage', 'Unknown', 'I'),
    is('stage', 'no data', 'Unknown', ...Array.from({ length: 40 }, (_, i) => `${i}`)),
    clause('not-in', 'stage', ['no data', 'I']),
    not(or(is('drugs', 'a'), and(is('sex', 'Male'), is('stage', 'II')))),
    not(clause('gte', 'age', 40)),
    is('age', MISSING),
    clause('not-in', 'doses', [3, 4, 5]),
    clause('not-in', 'visits.site', ['A']),
    {
      ...and(clause('not-in', 'visits.site', ['A']), clause('lt', 'visits.day', 4)),
      pivot: 'visits',
    },
  ];
  const onMissing = [is('stage', MISSING), clause('not-in', 'stage', [MISSING])];

  async function assertCounted(federation, filterList, aggregations = { stage: {} }) {
    for (const filters of filterList) {
      const { total } = await askExactly(federation, { filters, aggregations });
      assert.ok(total > 0 && total < node.records.length, JSON.stringify(filters));
    }
  }

  test('are exact where Guppy would misread their plain form', async (t) => {
    await assertCounted(await federate(t, libre), [...traps, ...onMissing]);
  });

  test('fail by name where Guppy has no form for them', async (t) => {
    const federation = await federate(t, libre);
    for (const [filters, message] of [
      [is('stage', 'I*'), /pattern/],
      [is('notes', 'left lung'), /type text/],
      [is('visits.site', MISSING), /visits/],
      [or(is('age', MISSING), clause('gt', 'bmi', 30)), /number "age"/],
    ]) {
      const [status] = (await federation.query({ filters })).nodes;
      assert.deepEqual([status.status, status.reason], ['ERROR', 'unsupported']);
      assert.match(`${status.errors}`, message);
    }
  });

  test('take the form of != that the node takes', async (t) => {
    // A stand-in for version 0.23, which is not on npm: it wants a list, and fails as that does.
    async function asLaterVersion(url, init) {
      let hasSingleValue = false;
      const body = JSON.parse(init.body, (_, filter) => {
        if (!filter?.['!=']) return filter;
        const [[name, values]] = Object.entries(filter['!=']);
        hasSingleValue ||= !Array.isArray(values);
        const AND = [values].flat().map((value) => ({ '!=': { [name]: value } }));
        return filter.path ? { path: filter.path, AND } : { AND };
      });
      if (!hasSingleValue) return fetch(url, { ...init, body: JSON.stringify(body) });
      return Response.json({ errors: [{ message: 'value.map is not a function' }] });
    }
    const federation = await federate(t, libre, { fetch: asLaterVersion });
    await assertCounted(federation, [clause('not-in', 'stage', ['I', 'II']), ...onMissing]);
  });

  const renamed = { config: { missing_data_alias: 'Unknown' } };

  test('follow missingLabel', async (t) => {
    const federation = await federate(t, renamed, { missingLabel: 'Unknown' });
    await assertCounted(federation, [...traps.slice(4, 8), ...onMissing]);
  });

  for (const [name, server, fields] of [
    ['renamed', renamed],
    ['renamed, in an index without numbers', renamed, { stage: 'keyword' }],
    ['turned off', { config: { aggs_include_missing_data: false } }],
  ]) {
    test(`find out that the missing bucket is ${name}`, async (t) => {
      await assertCounted(await federate(t, server, { fields }), [traps[6]], {});
      const federation = await federate(t, server, { fields });
      const { stage } = (await ask(federation, { aggregations: { stage: {} } })).aggregations;
      const open = stage.buckets.filter((bucket) => 'atMost' in bucket).map(({ key }) => key);
      assert.deepEqual([stage.exact, open], [false, [MISSING]]);
      await assertCounted(federation, traps.slice(4, 8), {});
      const [status] = (await federation.query({ filters: onMissing[0] })).nodes;
      assert.match(`${status.reason} ${status.errors}`, /^unsupported .*missingLabel/);
    });
  }
});

test('a number that a record holds twice is never counted as two records', async (t) => {
  const federation = await federate(t, libre, { valueMap: { doses: { 1: 'one' } } });
  const { doses } = (await federation.query({ aggregations: ['doses'] })).aggregations;
  assert.deepEqual(doses.causes, [{ code: 'unsupported', nodeId: 'guppy' }]);
  const request = { aggregations: { doses: { stats: true, percentiles: [50] } } };
  const [median] = (await ask(await federate(t, libre), request)).aggregations.doses.percentiles;
  assert.deepEqual([median.atLeast, median.atMost], [1, 30]);
});

test('a nested facet is refused, and a search among values is not', async (t) => {
  const federation = await federate(t, libre);
  const { total, aggregations } = await federation.query({
    aggregations: { 'visits.site': {}, stage: { contains: 'ii' } },
  });
  assert.equal(total, node.records.length);
  assert.deepEqual(aggregations['visits.site'].causes, [{ code: 'unsupported', nodeId: 'guppy' }]);
  assert.deepEqual(
    aggregations.stage.buckets.map(({ key }) => key),
    ['II', 'III'],
  );
  assert.ok(aggregations.stage.exact);
});

describe('the regular tier', () => {
  const readable = only('/open', '/closed').records;

  test('shows the readable part of a hidden count, and bounds the rest by the setting', async (t) => {
    for (const [settings, atMost] of [
      [{ masking }, readable.length + limit - 1],
      [{}, null],
    ]) {
      const federation = await federate(t, regular, { token: 'member', ...settings });
      const result = await federation.query();
      assert.deepEqual([result.total, result.atMost], [readable.length, atMost]);
    }
  });

  test('is exact for a large count, a readable one and 0', async (t) => {
    const federation = await federate(t, regular, { masking });
    const { project } = (await ask(federation, { aggregations: { project: {} } })).aggregations;
    assert.deepEqual(project.buckets, [
      { key: '/open', doc_count: only('/open').records.length },
      { key: '/closed', doc_count: only('/closed').records.length },
      { key: '/tiny', doc_count: 0, atMost: limit - 1 },
    ]);
    assert.equal((await askExactly(federation, { filters: is('sex', 'none') })).total, 0);
  });

  test('shows nothing of a few unreadable records, although Guppy masks no numbers', async (t) => {
    const federation = await federate(t, regular, { masking });
    const age = { stats: true, histogram: { interval: 10 }, percentiles: [50] };
    const request = { filters: is('project', '/tiny'), aggregations: { age } };
    const found = (await ask(federation, request)).aggregations.age;
    assert.deepEqual(
      [found.stats.count, found.stats.max, found.histogram.buckets, found.percentiles[0].value],
      [0, null, [], null],
    );
  });

  test('masks each cell of a table, and each difference, as the node masks a count', async (t) => {
    const aggregations = {
      stage: { aggregations: { sex: {} } },
      age: { histogram: { interval: 20 }, aggregations: { sex: {} } },
    };
    const federation = await federate(t, regular, { masking });
    const result = await ask(federation, { aggregations });
    const [truth, open] = [node, only('/open')].map((n) =>
      directAnalysis({ nodes: [n] }, { aggregations }),
    );
    const cells = ({ aggregations: { stage, age } }) =>
      new Map(
        [stage.buckets, age.histogram.buckets, age.sentinels].flatMap((rows, table) =>
          rows.flatMap((row) => [
            [`${table} ${row.key}`, row],
            ...row.aggregations.sex.buckets.map((cell) => [
              `${table} ${row.key} ${cell.key}`,
              cell,
            ]),
          ]),
        ),
      );
    const [found, openCells] = [cells(result), cells(open)];
    let hidden = 0;
    for (const [key, { doc_count: all }] of cells(truth)) {
      const known = openCells.get(key)?.doc_count ?? 0;
      if (all === known || all - known >= limit || !found.has(key)) continue;
      assert.equal(found.get(key).doc_count, known, key);
      assert.ok(found.get(key).atMost >= all, key);
      hidden++;
    }
    assert.ok(hidden > 10);
  });

  test('counts once a record of two projects', async (t) => {
    const records = node.records.map((record) => ({ ...record, project: ['/open', '/closed'] }));
    const shared = { ...node, records };
    const server = { ...regular, index: await loadIndex(opensearch.url, 'commons', shared) };
    const federation = await federate(t, server, { masking });
    await askExactly(federation, { aggregations: { sex: {} } }, [shared]);
  });

  test('pages the readable records, while it counts all', async (t) => {
    const federation = await federate(t, regular, { masking, records: true });
    const request = {
      filters: is('sex', 'Male'),
      orderBy: [{ field: 'doses', direction: 'DESC' }],
    };
    const matches = (own) => directMatches({ nodes: [own] }, request.filters).guppy;
    const guppy = matches(only('/open')).map((record) => ({ ...record, id: record.subject_id }));
    for (const backward of [false, true]) {
      const found = await walk(federation, request, 13, { backward });
      assert.deepEqual(found, directOrder({ guppy }, request.orderBy));
    }
    const page = await federation.search({ ...request, first: 1, fields: ['visits.site', 'age'] });
    assert.deepEqual([page.total, page.totalCount], [matches(node).length, guppy.length]);
  });
});

test('counts entities that are its records, or whose ids it may list', async (t) => {
  const entities = { donor: { id: 'subject_id' } };
  const numbers = { stats: true, percentiles: [0, 50, 100] };
  const aggregations = { sex: {}, age: numbers };
  const request = { count: 'donor', filters: is('stage', 'I'), aggregations };
  const truth = directAnalysis({ entities, nodes: [node] }, request);
  for (const server of [libre, regular]) {
    for (const settings of [{ documents: 'donor' }, { records: true }]) {
      const federation = await federate(t, server, { network: { entities }, masking, ...settings });
      const result = await federation.query(request);
      assertWithinBounds(result, truth, { server, settings });
      assert.match(doubtsOf(result), server === libre ? /^$/ : /^(guppy: masked(; )?)+$/);
    }
  }
});

test('follows a dictionary whose code for no value is stored as "no data"', async (t) => {
  const stage = { type: 'keyword', values: ['I', 'II', 'III'], missing: ['no data', 'Unknown'] };
  const records = node.records.map((record) => ({
    ...record,
    stage: stage.missing.includes(record.stage) ? undefined : record.stage,
  }));
  for (const server of [libre, regular]) {
    const federation = await federate(t, server, { network: { dictionary: { stage } }, masking });
    for (const filters of [undefined, is('stage', MISSING), clause('not-in', 'stage', ['I'])]) {
      const request = { filters, aggregations: { stage: {} } };
      await (server === libre ? askExactly : ask)(federation, request, [{ ...node, records }]);
    }
  }
});

test('a list that Guppy was not told of is left out of hits, with a warning', async (t) => {
  const federation = await federate(t, { lists: [] }, { records: true });
  const { hits, complete, nodes } = await federation.search({ fields: ['drugs', 'project'] });
  assert.deepEqual(
    [hits[0].fields, complete, nodes[0].reason],
    [{ project: '/tiny' }, false, 'partial'],
  );
  const sorted = await federation.search({ orderBy: [{ field: 'drugs' }] });
  assert.deepEqual([sorted.hits, sorted.nodes[0].status], [[], 'ERROR']);
});

test('adds up with an Arranger node', async (t) => {
  const other = commons('arranger', 2);
  const opensearchUrl = opensearch.url;
  const arranger = await startArranger({
    opensearchUrl,
    index: await loadIndex(opensearchUrl, 'commons', other),
  });
  running.push(arranger);
  const others = [
    { displayName: 'arranger', graphqlUrl: arranger.graphqlUrl, documentType: 'record' },
  ];
  const filters = and(clause('not-in', 'stage', ['III']), clause('gte', 'age', 30));
  const exact = await federate(t, libre, { others });
  const masked = await federate(t, regular, { others, masking });
  for (const aggregations of aggregationChoices) {
    await askExactly(exact, { filters, aggregations }, [other, node]);
    await ask(masked, { filters, aggregations }, [other, node]);
  }
});

test('crosstally init recognises its address', async (t) => {
  const folder = mkdtempSync(join(tmpdir(), 'crosstally-init-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const { url, settings } = await serve(libre);
  const program = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
  await promisify(execFile)(process.execPath, [program, 'init', folder, `Chicago=${url}`]);
  const { network } = JSON.parse(readFileSync(join(folder, 'network.json'), 'utf8'));
  assert.deepEqual(network.remoteNodes, [{ displayName: 'Chicago', ...settings }]);
});

test('a wrong setting is named', async (t) => {
  const [status] = (await (await federate(t, libre, { index: 'donor' })).query()).nodes;
  assert.match(`${status.reason} ${status.errors}`, /^wrong_document_type .*"donor"/);
  const page = await (await federate(t, libre, { records: true, idField: 'key' })).search({});
  assert.match(`${page.nodes[0].errors}`, /idField/);
  await assert.rejects(federate(t, libre, { masking: { roundTo: 5 } }), /takes only below/);
  await assert.rejects(federate(t, libre, { index: 'a{b}' }), /index must be the name/);
});
