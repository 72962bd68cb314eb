import assert from 'node:assert/strict';
import { test } from 'node:test';
import { faults } from '../../servers/index.mjs';
import { leaf } from '../../support/sqon.mjs';
import { a, assertRefused, assertWhole, b, browser, bySex, federate } from '../network.mjs';
import { nodes, tab, testBoth } from '../network.mjs';

const mebibyte = 2 ** 20;
const sending = (body) => faults.respond({ body });

testBoth('a reply past the size limit fails its node, and the engine lives on', (transport) =>
  assertRefused(transport, sending(Buffer.alloc(64 * mebibyte + 1, ' ')), /64 MiB/),
);

test('so does one that nests too deeply, or holds too many buckets or values', async () => {
  await assertRefused('xhr', sending('['.repeat(100_000)), /200 levels/);
  await assertRefused(
    'xhr',
    sending(`{"buckets":[${'{},'.repeat(2_000_000)}{}]}`),
    /2000000 buckets/,
  );
  await assertRefused('xhr', sending(`[${'0,'.repeat(4_000_000)}0]`), /4000000 other values/);
});

test('the answers to one request are limited together', async () => {
  const network = [...'abcdefgh'].map((displayName) => ({
    ...nodes[0],
    displayName,
    nodeId: displayName,
    graphqlUrl: `${a.url}/${displayName}`,
    fields: { sex: 'keyword' },
  }));
  // Half a gigabyte is made in the page, to spare the proxy.
  const reasons = await tab.page.evaluate(async (network) => {
    const sex = { buckets: [{ key: 'x'.repeat(50 * 2 ** 20), doc_count: 0 }] };
    const record = { hits: { total: 1 }, aggregations: { sex } };
    const bytes = new TextEncoder().encode(JSON.stringify({ data: { record } }));
    const fetch = async () => new Response(bytes);
    const federation = await (await import('/dist/index.js')).createFederation({ network, fetch });
    const { nodes } = await federation.query({ aggregations: ['sex'] });
    federation.close();
    return nodes.flatMap(({ reason }) => reason ?? []);
  }, network);
  assert.deepEqual(reasons, ['too_large']);
});

test('a filter past a limit is refused without a request, and the engine lives on', async () => {
  const federation = await federate();
  const values = Array.from({ length: 65_001 }, (_, i) => i);
  await assert.rejects(federation.query({ filters: leaf('in', 'sex', values) }), {
    code: 'invalid_request',
    message: /limit of 65000 values/,
  });
  const codes = await federation.handle.evaluate((federation) =>
    Promise.all(
      [65, 1000, 100_000].map((depth) => {
        let filters = { op: 'and', content: [] };
        while (--depth > 0) filters = { op: 'not', content: [filters] };
        return federation.query({ filters }).catch(({ code }) => code);
      }),
    ),
  );
  assert.deepEqual(codes, Array(3).fill('invalid_request'));
  assert.deepEqual(a.requests, []);
  assertWhole(await federation.query({ filters: leaf('not-in', 'sex', values.slice(1)) }));
});

testBoth('if the engine traps, pending and later calls reject', async (transport, t) => {
  const { page, close } = await browser.openPage();
  t.after(close);
  const federation = await federate({ transport, page });
  await federation.fields();
  await page.evaluate(() => {
    WebAssembly.Memory.prototype.grow = () => {
      throw new RangeError('Out of memory');
    };
  });
  a.inject(faults.hold());
  const waiting = await federation.start({ nodesFilter: ['A'] });
  b.inject(sending(Buffer.alloc(8 * mebibyte, ' ')));

  const failure = { code: 'engine_failed', message: /create a new federation/ };
  await assert.rejects(federation.query(bySex), failure);
  await assert.rejects(waiting.result(), failure);
  await assert.rejects(federation.fields(), failure);
});
