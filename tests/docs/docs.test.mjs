// Runs the manual's examples against the real nodes, and follows its links.
// Those in docs/integrations.md need a page, so tests/integrations runs them.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, test } from 'node:test';
import * as crosstally from 'crosstally';
import * as couchbase from 'crosstally/couchbase';
import * as local from 'crosstally/local';
import { root } from '../../scripts/lib/shell.mjs';
import { couchbaseIndex } from '../kinds/support/couchbase-stand-in.mjs';
import { federateStored } from '../kinds/support/stored-nodes.mjs';
import { birdstrikes, dropIndex, startNetwork, startOpenSearch } from '../servers/index.mjs';
import { blocks, read } from './manual.mjs';

const pages = [
  'CHANGELOG.md',
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((file) => file.endsWith('.md'))
    .map((file) => `docs/${file}`),
];

let opensearch, nodes;
before(async () => {
  opensearch = await startOpenSearch();
  nodes = await startNetwork(await birdstrikes(), { hub: false, opensearchUrl: opensearch.url });
});
after(async () => {
  await nodes?.stop();
  await opensearch?.stop();
});

/** Runs the code with `names` in scope, and gives the results of its queries and searches. */
async function run(code, names = {}) {
  const calls = [];
  const open = [];
  async function createFederation(options) {
    const federation = await crosstally.createFederation(options);
    open.push(federation);
    for (const method of ['fields', 'query', 'search']) {
      const original = federation[method];
      federation[method] = (...args) => calls[calls.push(original(...args)) - 1];
    }
    return federation;
  }
  const entries = {
    crosstally: { ...crosstally, createFederation },
    'crosstally/local': local,
    'crosstally/couchbase': couchbase,
  };
  const network = {
    remoteNodes: nodes.network.remoteNodes.map((node) => ({ ...node, records: true })),
  };
  const scope = {
    entries,
    network,
    createFederation,
    federation: await createFederation({ network }),
    console: { log() {}, warn: assert.fail },
    token: async () => 'abcdef',
    signal: undefined,
    ...names,
  };
  const body = code.replaceAll(/^ *import (\{.*?\}) from ('.*?');/gms, 'const $1 = entries[$2];');
  try {
    await new Function(...Object.keys(scope), `return (async () => { ${body} })()`)(
      ...Object.values(scope),
    );
    return await Promise.all(calls);
  } finally {
    for (const federation of open) federation.close();
  }
}

function assertAnswered(results) {
  for (const result of results) {
    if (Array.isArray(result)) assert.ok(result.length > 0);
    else
      assert.ok(
        result.complete && (result.total ?? result.totalCount) > 0,
        JSON.stringify(result.nodes),
      );
  }
}

for (const page of [
  'README.md',
  'docs/api.md',
  'docs/certainty.md',
  'docs/analysis.md',
  'docs/filters.md',
  'docs/tokens-and-cors.md',
]) {
  test(`the examples in ${page} run`, async () => {
    const results = [];
    for (const code of blocks(page, 'js')) results.push(...(await run(code)));
    assert.ok(results.length > 0);
    assertAnswered(results);
  });
}

test('the examples in docs/search.md run', async () => {
  const index = await local.createLocalIndex({
    domain: { fields: { title: 'text', created: 'date' } },
  });
  await index.load(
    Array.from({ length: 30 }, (_, id) => ({
      id,
      title: 'Lung carcinoma, stage IV',
      age: 40,
      created: '2024-01-31',
      donor: { gender: 'Female' },
    })),
  );
  const [paging] = blocks('docs/search.md', 'js');
  const pages = await run(
    `const federation = await createFederation({ local: index }); ${paging}`,
    { index },
  );
  assert.deepEqual(
    pages.map(({ hits }) => hits.length),
    [20, 10],
  );
  index.close();
});

test('the searchFts example in docs/search.md runs, on a stand-in for Couchbase', async (t) => {
  const records = [
    { id: '1', body: 'Travel by train', category: 'rail' },
    { id: '2', body: 'Stay at home', category: 'home' },
  ];
  const index = couchbaseIndex('p', records, { body: 'text', category: 'keyword' });
  const federation = await federateStored(t, { a: index, b: index }, () => ({
    kind: 'couchbase',
    index: 'i',
    records: true,
  }));
  const [, code] = blocks('docs/search.md', 'js');
  const replies = [];
  await run(`${code} replies.push(reply);`, { federation, replies });
  const [{ hits, facets }] = replies;
  assert.deepEqual([hits.length, facets.category.terms], [2, [{ term: 'rail', count: 2 }]]);
});

test('the node kind in docs/node-kinds.md counts', async () => {
  const fetch = async () => Response.json([{ status: 'open' }, { status: 'open' }, {}]);
  const [code] = blocks('docs/node-kinds.md', 'js');
  const [{ aggregations }] = await run(
    `${code} await federation.query({ aggregations: ['status'] });`,
    { fetch },
  );
  assert.deepEqual(aggregations.status.buckets, [
    { key: 'open', doc_count: 2 },
    { key: '__missing__', doc_count: 1 },
  ]);
});

test('the examples in docs/local-index.md and docs/events.md run', async () => {
  const file = 'id,status,total,issued,note,companyId\n1,paid,10,2024-01-31,First,c1\n';
  const [index] = blocks('docs/local-index.md', 'js');
  const writer = blocks('docs/events.md', 'js').at(-1);
  const events = [
    { entity: 'company', id: 'c1', version: 3, op: 'upsert', data: { name: 'Apex' } },
  ];
  const name = `invoice-${process.pid}`;
  const code = `const { createOpenSearchWriter } = entries['crosstally/local'];
    ${index.replace("'invoice'", `'${name}'`)} ${writer}
    const written = await createFederation({ network: [{ displayName: 'Invoices', kind: 'opensearch', url, index: '${name}' }] });
    await written.query({ aggregations: ['company.name'] });`;
  try {
    const results = await run(code, {
      fetch: async () => new Response(file),
      file,
      events,
      url: opensearch.url,
      headers: {},
    });
    const names = results.map(({ aggregations }) => aggregations['company.name'].buckets[0]);
    assert.deepEqual(names, [
      { key: 'Acme', doc_count: 1 },
      { key: 'Apex', doc_count: 1 },
    ]);
  } finally {
    for (const each of [name, `crosstally-ledger-${name}`]) await dropIndex(opensearch.url, each);
  }
});

test('the networks in the manual are accepted', async () => {
  // Node has no page for a relative URL to start from.
  const absolute = (text) => text.replaceAll('"url": "/', '"url": "https://portal.example/');
  const networks = pages
    .flatMap((page) => blocks(page, 'json'))
    .map((text) => JSON.parse(absolute(text)));
  const whole = networks.filter(
    (json) => json.network ?? json.remoteNodes?.[0] ?? json.displayName,
  );
  assert.ok(whole.length >= 2);
  for (const json of whole) {
    const federation = await crosstally.createFederation({
      network: json.displayName ? [json] : json,
    });
    federation.close();
  }
});

test('every link leads to a page and heading', () => {
  const anchors = (page) =>
    [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of pages) {
    for (const [link, path, anchor] of read(page).matchAll(
      /\]\((?!http)([^)#]*)(?:#([^)]*))?\)/g,
    )) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(root, target)), `${page}: ${link}`);
      if (anchor) assert.ok(anchors(target).includes(anchor), `${page}: ${link}`);
    }
  }
});
