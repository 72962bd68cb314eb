// The writer against a real OpenSearch, with a local index fed the same as the reference.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { applyEvents, createLocalIndex, createOpenSearchWriter } from '../../dist/local.js';
import { dropIndex, loadScratchIndex, startOpenSearch } from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { createRandom } from '../support/random.mjs';
import {
  askHits,
  invoices,
  randomEvents,
  recordsOf,
  remove,
  shuffled,
  upsert,
} from './support.mjs';

const { url, stop } = await startOpenSearch();
const made = [];
after(async () => {
  await Promise.all(
    made.flatMap((name) => [name, `crosstally-ledger-${name}`]).map((name) => dropIndex(url, name)),
  );
  await stop();
});

function freshDomain() {
  made.push(`scratch-${randomUUID()}`);
  return { ...invoices, index: made.at(-1), entity: 'invoice' };
}

async function rest(method, path, body) {
  const headers = { 'Content-Type': 'application/json' };
  const response = await fetch(`${url}/${path}`, { method, headers, body: JSON.stringify(body) });
  assert.ok(response.ok, await response.clone().text());
  return response.json();
}

const flatten = (object, prefix = '') =>
  Object.entries(object).flatMap(([name, value]) =>
    value.constructor === Object ? flatten(value, `${prefix}${name}.`) : [[prefix + name, value]],
  );

async function storedRecords({ index }, query) {
  const body = { size: 5000, query, _source: { excludes: ['crosstally', 'crosstally_keywords'] } };
  const { hits } = await rest('POST', `${index}/_search`, body);
  return Object.fromEntries(
    hits.hits.map((hit) => [hit._id, Object.fromEntries(flatten(hit._source))]),
  );
}

test('files and events in any order, from rival writers, give the records of a local index', async () => {
  const random = createRandom(11);
  const domain = freshDomain();
  const events = randomEvents(random, 300);
  const file = 'ID;Total;Issued;companyId;extra\ni1;1,5;31.01.2024;c1;1\nloaded;2;01.02.2024;c2;2';
  const local = await createLocalIndex({ domain });
  await local.load(file);
  await local.apply(events);

  const writers = await Promise.all([1, 2, 3].map(() => createOpenSearchWriter({ domain, url })));
  const order = shuffled([...events, ...events.slice(0, 60)], random);
  async function* share(i) {
    for (let at = i * 120; at < (i + 1) * 120; at += 30) yield order.slice(at, at + 30);
  }
  await Promise.all([...writers.map((writer, i) => writer.apply(share(i))), writers[0].load(file)]);
  assert.deepEqual(await storedRecords(domain), recordsOf(local));

  const found = await storedRecords(domain, { match_phrase: { note: 'CAFE creme' } });
  const { hits } = askHits(local, { text: [{ match: 'phrase', text: 'CAFE creme' }] });
  assert.ok(hits.length > 0);
  assert.deepEqual(
    Object.keys(found).sort(),
    hits.map(({ id }) => id),
  );
});

test('a federation gets the same answers from the written index as from a local one', async () => {
  const domain = freshDomain();
  const local = await createLocalIndex({ domain });
  await applyEvents(
    [local, await createOpenSearchWriter({ domain, url })],
    randomEvents(createRandom(12), 300),
  );
  const node = {
    displayName: domain.index,
    kind: 'opensearch',
    url,
    index: domain.index,
    records: true,
  };
  const inPage = await createFederation({ network: { remoteNodes: [] }, local });
  const remote = await createFederation({ network: { remoteNodes: [node] } });
  assert.deepEqual(await remote.fields(), await inPage.fields());

  const aggregations = {
    ...Object.fromEntries(
      ['status', 'paid', 'company.name', 'products.label'].map((name) => [name, {}]),
    ),
    total: { stats: true, histogram: { interval: 10 } },
    issued: { histogram: { interval: 'month' } },
  };
  const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
  const requests = [
    { orderBy: [{ field: 'company.name', direction: 'DESC' }, { field: 'total' }] },
    {
      filters: clause('in', 'products.label', ['nut', '__missing__']),
      orderBy: [{ field: 'issued' }],
    },
    { filters: clause('gte', 'total', 30), text: 'CAFE urg*', orderBy: [{ field: 'paid' }] },
    { filters: clause('not-in', 'status', ['void']), text: 'overdeu~', orderBy: [{ field: 'id' }] },
  ];
  for (const request of requests) {
    const [expected, actual] = await Promise.all(
      [inPage, remote].map((from) => from.search({ ...request, aggregations })),
    );
    assert.ok(expected.totalCount > 0);
    const hits = expected.hits.map(({ id }) => ({ id }));
    assertCounts(
      actual,
      {
        complete: true,
        totalCount: expected.totalCount,
        aggregations: expected.aggregations,
        hits,
      },
      request,
    );
  }
  inPage.close();
  remote.close();
});

/** What a federation makes of the fields, each counted, filtered, sorted and shown. */
async function answersOf(options, fields) {
  const federation = await createFederation(options);
  const answers = [await federation.fields()];
  const known = answers[0].filter(({ name }) => fields.includes(name));
  const aggregations = Object.fromEntries(
    known.map(({ name, type }) => [name, type === 'number' ? { stats: true } : {}]),
  );
  const filters = { op: 'not-in', content: { fieldName: 'rank', value: ['1'] } };
  for (const request of [{}, { filters }]) {
    const orderBy = [{ field: 'rank' }, { field: 'id' }];
    const page = await federation.search({ ...request, orderBy, fields, aggregations });
    assert.ok(page.complete && page.hits.length > 0, page.nodes[0].errors);
    answers.push(
      page.aggregations,
      page.hits.map((hit) => [hit.id, hit.fields]),
    );
  }
  federation.close();
  return answers;
}

const networkOf = ({ index }) => ({
  network: [{ displayName: index, kind: 'opensearch', url, index, records: true }],
});

test('fields whose JSON types vary give the answers of a local index in every order', async () => {
  const references = { company: { key: 'companyId', fields: ['size'] } };
  const fields = ['rank', 'deep.flag', 'steady', 'company.size'];
  const events = [
    upsert('invoice', 1, 1, { rank: [1, 1e21], deep: { flag: true }, steady: 1, companyId: 'a' }),
    upsert('company', 'a', 1, { size: 2.5 }),
    upsert('company', 'b', 1, { size: 7 }),
    upsert('invoice', 2, 2, { rank: 2.5, steady: 2.5, companyId: ['a', 'c'] }),
    upsert('invoice', 3, 1, { rank: true, deep: { flag: 0 }, companyId: 'b' }),
    upsert('company', 'c', 1, { size: 'large' }),
    upsert('invoice', 2, 1, { rank: 'outdated' }),
    remove('company', 'b', 2),
  ];
  const parts = [events.slice(0, 3), events.slice(3, 5), events.slice(5)];
  const feeds = {
    async restarts(open) {
      for (const part of parts.toReversed()) await (await open()).apply(part);
    },
    async unawareWriters(open) {
      const writers = [await open(), await open(), await open()];
      for (const [i, part] of parts.entries()) await writers[i].apply(part);
    },
  };
  await Promise.all(
    Object.entries(feeds).map(async ([name, feed]) => {
      const domain = { ...freshDomain(), fields: {}, references };
      const local = await createLocalIndex({ domain });
      await local.apply(events);
      await feed(() => createOpenSearchWriter({ domain, url }));
      assert.deepEqual(
        await answersOf(networkOf(domain), fields),
        await answersOf({ local }, fields),
        name,
      );
    }),
  );
});

test('a written index breaks words where a local one does', async (t) => {
  const domain = freshDomain();
  const writer = await createOpenSearchWriter({ domain, url });
  await writer.load([{ id: 1, note: "Crohn’s disease, l'hôpital, tumour_reads_2020.vcf" }]);
  const federation = await createFederation(networkOf(domain));
  t.after(() => federation.close());
  for (const text of ['crohn disease', 'hôpital', 'reads', "crohn's"]) {
    assert.deepEqual([text, (await federation.search({ text })).hits.length], [text, 1]);
  }
});

test('a node of several indices leaves out a field that has varied in one', async () => {
  const [varied, loaded] = [freshDomain(), freshDomain()];
  const events = [upsert('invoice', 1, 1, { rank: 1 }), upsert('invoice', 2, 1, { rank: 'high' })];
  await (await createOpenSearchWriter({ domain: varied, url })).apply(events);
  await (await createOpenSearchWriter({ domain: loaded, url })).load([{ id: 3, rank: 2 }]);
  const federation = await createFederation(
    networkOf({ index: `${varied.index},${loaded.index}` }),
  );
  const names = (await federation.fields()).map(({ name }) => name);
  federation.close();
  assert.ok(names.includes('status') && !names.includes('rank'), names.join());
});

test('a field that a file typed, or that was mapped without a twin, keeps its type', async () => {
  const domain = freshDomain();
  const open = () => createOpenSearchWriter({ domain, url });
  const [loader, unaware] = [await open(), await open()];
  await rest('PUT', `${domain.index}/_mapping`, { properties: { rank: { type: 'double' } } });
  await loader.load([{ id: 1, age: 3 }]);
  await unaware.apply([upsert('invoice', 2, 1, { age: 4, rank: 1 })]);
  const odd = [upsert('invoice', 3, 1, { age: 'old' }), upsert('invoice', 3, 1, { rank: 'high' })];
  assert.equal((await unaware.apply(odd)).rejected, 2);
  assert.deepEqual(await storedRecords(domain), {
    1: { id: '1', age: 3 },
    2: { id: '2', age: 4, rank: 1 },
  });
});

test('a delete holds for a new writer, after OpenSearch has forgotten it', async () => {
  const domain = freshDomain();
  const first = await createOpenSearchWriter({ domain, url });
  await rest('PUT', `${domain.index}/_settings`, { gc_deletes: '0s' });
  const created = upsert('invoice', 1, 1, { total: 1, rank: 5 });
  await first.apply([created]);
  await first.apply([remove('invoice', 1, 2)]);

  const second = await createOpenSearchWriter({ domain, url });
  await second.load([{ id: 1 }]);
  const { errors } = await second.apply([
    created,
    upsert('invoice', 2, 1, { total: 'high' }),
    upsert('invoice', 2, 1, { total: { net: 1 } }),
    upsert('invoice', 2, 1, { status: 'x'.repeat(40_000) }),
    upsert('invoice', 2, 1, { _index: 'x' }),
    upsert('invoice', 3, 1, { rank: 1.5 }),
  ]);
  assert.match(
    errors.map(({ message }) => message).join(),
    /not a number.*both.*32766 bytes.*"_index"/,
  );
  assert.deepEqual(await storedRecords(domain), { 3: { id: '3', rank: 1.5 } });
});

test('a slow writer cannot undo what another wrote meanwhile', async () => {
  const domain = freshDomain();
  const rival = await createOpenSearchWriter({ domain, url });
  let overtake;
  async function slowFetch(target, init) {
    if (target.includes(`/${domain.index}/_bulk`) || target.includes('_update_by_query')) {
      await rival.apply(overtake.splice(0));
    }
    return fetch(target, init);
  }
  const slow = await createOpenSearchWriter({ domain, url, fetch: slowFetch });
  const renamed = (version) => upsert('company', 'c', version, { name: `Name ${version}` });
  const expected = (name) => ({ 2: { id: '2', companyId: 'c', 'company.name': name } });

  overtake = [remove('invoice', 1, 2), renamed(1)];
  await slow.apply([upsert('invoice', 1, 1, {}), upsert('invoice', 2, 1, { companyId: 'c' })]);
  assert.deepEqual(await storedRecords(domain), expected('Name 1'));
  overtake = [renamed(3)];
  await slow.apply([renamed(2)]);
  assert.deepEqual(await storedRecords(domain), expected('Name 3'));
});

test('a write that broke off is reported, and repeating it repairs the index', async () => {
  const domain = freshDomain();
  let failing = '_update_by_query';
  const seen = new Set();
  const writer = await createOpenSearchWriter({
    domain,
    url: `${url}/`,
    headers: async () => ({ 'X-Tenant': 'one' }),
    fetch(target, init) {
      seen.add(init.headers.get('X-Tenant'));
      return failing && target.includes(failing)
        ? new Response('', { status: 503 })
        : fetch(target, init);
    },
  });
  const local = await createLocalIndex({ domain });
  const rows = Array.from({ length: 1200 }, (_, id) => ({ id, companyId: `c${id % 2}` }));
  await Promise.all([writer.load(rows), local.load(rows)]);
  await assert.rejects(writer.load('id,total\nx,1\ny,lots'), /Row 3/);

  const events = [upsert('company', 'c1', 1, { name: 'Acme' })];
  await assert.rejects(applyEvents([local, writer], events), {
    code: 'write_failed',
    message: /503/,
  });
  failing = undefined;
  await applyEvents([local, writer], events);
  assert.deepEqual(await storedRecords(domain), recordsOf(local));
  assert.deepEqual([...seen], ['one']);
});

test("a writer keeps off another's index, and one whose types differ", async () => {
  const index = await loadScratchIndex(url, { records: [{ id: 'x' }] });
  made.push(index);
  await assert.rejects(
    createOpenSearchWriter({ domain: { index }, url }),
    /not made by this writer/,
  );

  const domain = freshDomain();
  await createOpenSearchWriter({ domain, url });
  const changed = { ...domain, fields: { total: 'keyword' } };
  await assert.rejects(
    createOpenSearchWriter({ domain: changed, url }),
    /"total" a keyword, but .* number/,
  );
});
