// `localNode.dataUrl`: a file that network.json names becomes a node.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { startBrowser } from '../support/browser.mjs';
import { listen } from '../support/loopback.mjs';

const files = {
  'Bearer ada': 'id;kind\r\n1;tumour\r\n2;tumour\r\n3;normal\r\n',
  'Bearer ben': 'id;kind\r\n1;tumour\r\n',
};
const downloads = [];
let browser, server;

before(async () => {
  browser = await startBrowser();
  server = await listen(({ method, url, headers }, response) => {
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Access-Control-Allow-Headers', 'authorization');
    if (method === 'OPTIONS') return void response.end();
    downloads.push(headers.authorization);
    if (url === '/page')
      return void response.writeHead(200, { 'Content-Type': 'text/html' }).end('<p>');
    if (url === '/ragged.json') return void response.end('[{"id":1},{"id":');
    if (url !== '/samples.csv') return void response.writeHead(404).end();
    const file = files[headers.authorization];
    response.writeHead(file ? 200 : 401).end(file);
  });
});
after(() => Promise.all([browser.stop(), server.stop()]));

/** Queries once for each token, and gives the results and the scripts that the page loaded. */
async function queryAs(tokens, localNode, options = {}) {
  const { page, errors, close } = await browser.openPage();
  const seen = await page.evaluate(
    async ([tokens, localNode, options]) => {
      const { createFederation } = await import('/dist/index.js');
      const scripts = () =>
        performance.getEntriesByType('resource').filter(({ name }) => name.endsWith('.js')).length;
      let token;
      const federation = await createFederation({
        network: { localNode, remoteRequests: { headers: ['Authorization'] } },
        headers: (node, { refresh }) => ({ Authorization: `Bearer ${refresh ? 'ben' : token}` }),
        ...options,
      });
      const scriptsBefore = scripts();
      const results = [];
      for (token of tokens) results.push(await federation.query({ aggregations: ['kind'] }));
      federation.close();
      return { results, addedScripts: scripts() - scriptsBefore };
    },
    [tokens, { displayName: 'Ours', ...localNode }, options],
  );
  await close();
  assert.deepEqual(errors, []);
  return seen;
}

test("the file is fetched once for each user, with that user's token", async () => {
  downloads.length = 0;
  const dataUrl = `${server.origin}/samples.csv`;
  const { results, addedScripts } = await queryAs(
    ['ada', 'ada', 'ben'],
    { dataUrl },
    { cache: false },
  );
  assert.deepEqual(
    results.map(({ total }) => total),
    [3, 3, 1],
  );
  assert.deepEqual(results[0].aggregations.kind.buckets, [
    { key: 'tumour', doc_count: 2 },
    { key: 'normal', doc_count: 1 },
  ]);
  assert.deepEqual(downloads, ['Bearer ada', 'Bearer ben']);
  assert.ok(addedScripts > 0, 'the local index is downloaded only once a file needs it');
});

test('an expired token is refreshed', async () => {
  const { results } = await queryAs(['expired'], { dataUrl: `${server.origin}/samples.csv` });
  assert.deepEqual([results[0].total, results[0].complete], [1, true]);
});

test('without the permissions of its domain, the file is not fetched', async () => {
  downloads.length = 0;
  const localNode = {
    dataUrl: `${server.origin}/samples.csv`,
    domain: { permissions: ['samples'] },
  };
  const [{ nodes, complete }] = (await queryAs(['ada'], localNode, { permissions: [] })).results;
  assert.deepEqual([nodes[0].status, nodes[0].reason, complete], ['SKIPPED', 'permissions', false]);
  assert.deepEqual(downloads, []);
  assert.equal(
    (await queryAs(['ada'], localNode, { permissions: ['samples'] })).results[0].total,
    3,
  );
});

test("a row that may be a lost record reaches the node's status", async () => {
  const cases = [
    ['Brands\nkind,n\na,1\nb,2\nTotal,3', 2],
    ['kind;n\na;1,5\nb;2,25\nSumme;3,75', 2],
    ['kind,n\nShell,1\nBP,2\nTotal,7', 2, /Row 4: .* total/],
    ['kind,n,m\na,1,2\nb,1', 2, /Row 3: .* fewer cells/],
    ['kind,n\na,b,c,d,e\nf,g,h,i,j', 1, /Row 1: .* title/],
  ];
  for (const [file, total, doubt] of cases) {
    const node = (nodeId, more) => ({
      displayName: nodeId,
      kind: 'local',
      dataUrl: `${server.origin}/${nodeId}.csv`,
      records: true,
      ...more,
    });
    const federation = await createFederation({
      network: [node('checked', { acceptDoubts: true }), node('unchecked')],
      fetch: async () => new Response(file),
    });
    for (const { complete, nodes } of [await federation.query({}), await federation.search({})]) {
      assert.deepEqual(
        [complete, ...nodes.map(({ status, reason, hits }) => [status, reason, hits])],
        [!doubt, ['OK', undefined, total], ['OK', doubt && 'partial', total]],
        file,
      );
      assert.match(nodes[1].errors, doubt ?? /^$/);
    }
    federation.close();
  }
});

for (const [path, cause] of [
  ['/gone.csv', /404/],
  ['/page', /HTML page/],
  ['/ragged.json', /JSON|record/i],
]) {
  test(`${path} fails the node and names the cause`, async () => {
    const [{ nodes, complete }] = (await queryAs(['ada'], { dataUrl: server.origin + path }))
      .results;
    assert.deepEqual([nodes[0].status, complete], ['ERROR', false]);
    assert.match(nodes[0].errors, cause);
  });
}
