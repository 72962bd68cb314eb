import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startBrowser } from '../support/browser.mjs';
import { listen } from '../support/loopback.mjs';
import { invoices, remove, upsert } from './support.mjs';

const browser = await startBrowser();
after(() => browser.stop());

test('a page loads a Blob, follows server-sent events and queries through a federation', async (t) => {
  const events = [
    upsert('company', 'c1', 2, { name: 'Acme' }),
    'not JSON',
    upsert('company', 'c1', 1, { name: 'Old' }),
    remove('invoice', 3, 1),
  ];
  const server = await listen((request, response) => {
    response.writeHead(200, {
      'Content-Type': 'text/event-stream',
      'Access-Control-Allow-Origin': '*',
    });
    for (const event of events) response.write(`data: ${JSON.stringify(event)}\n\n`);
  });
  t.after(() => server.stop());

  const { page, errors } = await browser.openPage();
  const outcome = await page.evaluate(
    async ([domain, url]) => {
      const { createFederation } = await import('/dist/index.js');
      const { createLocalIndex } = await import('/dist/local.js');
      const local = await createLocalIndex({ domain });
      const sheet =
        '\ufeffID;Total;CompanyId;Note\r\n1;1,5;c1;Crème-brûlée\r\n2;2;c1;東京都\r\n3;4;c2;\r\n';
      await local.load(new Blob([sheet]));
      const federation = await createFederation({ network: { remoteNodes: [] }, local });
      const query = () =>
        federation.query({ aggregations: { 'company.name': {}, total: { stats: true } } });
      const before = await query();

      const stop = new AbortController();
      federation.subscribe(async () => (await query()).total === 2 && stop.abort());
      const source = new EventSource(url);
      const report = await local.apply(source, { signal: stop.signal });
      source.close();
      // The event that is not JSON may have been a change.
      const withRefusal = await query();
      await local.forgetRefusedChanges();
      const { aggregations, complete } = await query();

      const filter = { op: 'and', children: [] };
      const probes = ['BRULEE', '東京'].map((text) => ({
        measure: 'count',
        filter,
        text: [{ match: 'word', text }],
      }));
      const { answers } = await new Response(local.answer({ probes })).json();
      return {
        sums: [before.aggregations.total.stats.sum, aggregations.total.stats.sum],
        names: aggregations['company.name'].buckets,
        events: [report.accepted, report.rejected],
        complete: [withRefusal.complete, complete],
        answers,
      };
    },
    [invoices, server.origin],
  );
  assert.deepEqual(outcome, {
    sums: [7.5, 3.5],
    names: [{ key: 'Acme', doc_count: 2 }],
    events: [3, 1],
    complete: [false, true],
    answers: [{ count: 1 }, { count: 1 }],
  });
  assert.deepEqual(errors, []);
});

test('a page that has no local node downloads none of this', async () => {
  const { page } = await browser.openPage();
  const downloads = [];
  page.on('response', (response) => downloads.push(response.text()));
  const holdsLocalCode = async () =>
    (await Promise.all(downloads)).some((text) => /Papa Parse|Segmenter/.test(text));
  await page.evaluate(async () => {
    const { createFederation } = await import('/dist/index.js');
    await createFederation({
      network: {
        remoteNodes: [
          { displayName: 'A', documentType: 'file', graphqlUrl: `${location.origin}/graphql` },
        ],
      },
    });
  });
  assert.equal(await holdsLocalCode(), false);
  await page.evaluate(async () => void (await import('/dist/local.js')));
  assert.equal(await holdsLocalCode(), true);
});
