// `crosstally serve` beside a real Arranger node with the same records: requests a second on 12
// facets, and memory over many requests. Arguments replace the numbers of rows.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { startCommand, writeScratch } from '../serve/support.mjs';
import { largeNode } from '../servers/datasets/large.mjs';
import { dropIndex, loadScratchIndex, startArranger, startOpenSearch } from '../servers/index.mjs';
import { createRandom } from '../support/random.mjs';
import { printTable, size, times } from './harness.mjs';

const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [60_000, 1_000_000];
const isTrial = sizes.every((rows) => rows < 10_000);
const [warmUpMs, timedMs, soakRequests] = isTrial ? [200, 500, 500] : [10_000, 10_000, 10_000];

const { facets } = largeNode(0);
const query = `query($filters:JSON){file{hits(filters:$filters){total}
  aggregations(filters:$filters,aggregations_filter_themselves:true){
    ${facets.map((facet) => `${facet}{buckets{key doc_count}}`).join(' ')}}}}`;

const clause = (op, fieldName, value) => ({ op, content: { fieldName, value } });
const { int, pick } = createRandom(1);
let asked = 0;

// Both servers remember answers, so the second load gives each request a filter of its own.
const loads = {
  'The first view': () => null,
  'A new filter each time': () => ({
    op: 'and',
    content: [
      clause('in', ...pick(facets.slice(0, 6).map((facet) => [facet, [`${facet}_${int(0, 1)}`]]))),
      clause('between', 'age', [int(0, 40), 100 + asked++]),
    ],
  }),
};

const agent = new Agent({ keepAlive: true });

async function ask(url, filters) {
  const headers = { 'content-type': 'application/json' };
  const sent = request(url, { method: 'POST', agent, headers });
  sent.end(JSON.stringify({ query, variables: { filters } }));
  const [reply] = await once(sent, 'response');
  const { data, errors } = await json(reply);
  assert.equal(errors, undefined);
  return data.file;
}

async function requestsPerSecond(url, nextFilter, clients, ms) {
  const start = performance.now();
  let done = 0;
  async function client() {
    for (; performance.now() - start < ms; done++) await ask(url, nextFilter());
  }
  await Promise.all(Array.from({ length: clients }, client));
  return (done / (performance.now() - start)) * 1000;
}

async function assertAgree(ours, theirs) {
  const filters = loads['A new filter each time']();
  const [masked, exact] = await Promise.all([ask(ours, filters), ask(theirs, filters)]);
  const shown = ({ buckets }, mask) =>
    Object.fromEntries(
      buckets.map(({ key, doc_count }) => [key, mask(doc_count)]).filter(([, n]) => n),
    );
  const mask = (count) => (count < 5 ? 0 : Math.round(count / 5) * 5);
  assert.equal(masked.hits.total, mask(exact.hits.total));
  for (const facet of facets) {
    assert.deepEqual(
      shown(masked.aggregations[facet], Number),
      shown(exact.aggregations[facet], mask),
    );
  }
}

async function memoryOver(url, pid) {
  const resident = () => size(1024 * Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)])));
  const row = { 0: resident() };
  for (let done = 1; done <= soakRequests; done++) {
    await ask(url, loads['A new filter each time']());
    if (done % (soakRequests / 5) === 0) row[done] = resident();
  }
  return Object.fromEntries(Object.entries(row).map(([done, bytes]) => [`After ${done}`, bytes]));
}

const opensearch = await startOpenSearch();
const speeds = [];
const memory = [];

async function compare(rows, scope) {
  const node = largeNode(rows);
  const columns = ['id', ...facets, 'gene', 'barcode', 'age'];
  const lines = node.records.map((record) => columns.map((name) => record[name]).join());
  const file = writeScratch(scope, 'records.csv', [columns.join(), ...lines].join('\n'));
  const index = await loadScratchIndex(opensearch.url, node);
  scope.after(() => dropIndex(opensearch.url, index));
  const arranger = await startArranger({
    opensearchUrl: opensearch.url,
    index,
    documentType: 'file',
  });
  scope.after(arranger.stop);
  const { url, child } = await startCommand(scope, file, '--rate', 'none');
  await assertAgree(url, arranger.graphqlUrl);

  for (const [load, nextFilter] of Object.entries(loads)) {
    for (const each of [arranger.graphqlUrl, url])
      await requestsPerSecond(each, nextFilter, 4, warmUpMs);
    for (const clients of [1, 20]) {
      const theirs = await requestsPerSecond(arranger.graphqlUrl, nextFilter, clients, timedMs);
      const ours = await requestsPerSecond(url, nextFilter, clients, timedMs);
      speeds.push({
        Rows: rows,
        Load: load,
        Clients: clients,
        serve: ours,
        Arranger: theirs,
        'Against Arranger': times(ours, theirs),
      });
    }
  }
  memory.push({ Rows: rows, ...(await memoryOver(url, child.pid)) });
}

try {
  for (const rows of sizes) {
    const endings = [];
    try {
      await compare(rows, { after: (end) => endings.unshift(end) });
    } finally {
      for (const end of endings) await end();
    }
  }
  printTable('Requests a second for a total and 12 facets', speeds);
  printTable('Resident memory of serve, by requests with new filters', memory);
} finally {
  agent.destroy();
  await opensearch.stop();
}
