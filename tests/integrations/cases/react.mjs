import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { promisify } from 'node:util';
import { faults } from '../../servers/index.mjs';
import { bundle } from '../build-examples.mjs';
import { isIn, settles, textsOf } from '../stage.mjs';

const isCount = ({ kind }) => kind === 'count';
const complaints = (messages) => messages.filter((text) => /^Warning|hydrat/i.test(text));

export function reactCases(stage) {
  const large = { filters: isIn('wildlife.size', 'Large') };

  before(() =>
    bundle({ entryPoints: ['tests/integrations/hooks-page.jsx'], outdir: stage.folder }),
  );

  async function openHooks() {
    const opened = await stage.open('/');
    const hooks = await opened.page.evaluateHandle(() => import('/examples/hooks-page.js'));
    return {
      ...opened,
      hooks,
      render: (props) => hooks.evaluate((hooks, props) => hooks.render(props), props),
      renders: () => hooks.evaluate(({ renders }) => renders),
      shows: (name, value) =>
        settles(() => hooks.evaluate(({ renders }, name) => renders.at(-1)[name], name), value),
    };
  }

  test('the example fills in as nodes answer, asks once, and filters', async () => {
    const hold = faults.hold();
    stage.west.inject(hold, { on: 'count' });
    const { page, messages } = await stage.open('/examples/react/');
    const total = () => textsOf(page, '#total');
    await settles(total, [
      `At least ${stage.count({ nodesFilter: ['north', 'south'] }).total} strikes`,
    ]);
    hold.release();
    await settles(total, ['10000 strikes']);
    assert.equal(stage.west.requests.filter(({ query }) => /damage/.test(query)).length, 1);

    await page.getByLabel('Large').check();
    await settles(total, [`${stage.count(large).total} strikes`]);
    assert.deepEqual(
      await textsOf(page, '[aria-label=Damage] label'),
      stage.buckets('damage', large).map(({ key, doc_count }) => `${key} ${doc_count}`),
    );
    const { max } = stage.count({ ...large, aggregations: { 'cost.total': { stats: true } } })
      .aggregations['cost.total'].stats;
    await settles(() => textsOf(page, 'tr:first-child td:last-child'), [String(max)]);
    assert.deepEqual(complaints(messages), []);
    await stage.screenshot(page, 'react');
  });

  test('retrying a failed node completes the count', async () => {
    const heal = stage.west.inject(faults.respond({ status: 500 }));
    const { page } = await stage.open('/examples/react/');
    await page.getByRole('button', { name: 'Retry' }).waitFor();
    assert.match(await page.textContent('#total'), /^At least/);
    assert.match(await page.textContent('.facet span'), /^≥ \d/);
    heal();
    await page.getByRole('button', { name: 'Retry' }).click();
    await settles(() => textsOf(page, '#total'), ['10000 strikes']);
  });

  test('a server renders without asking any node, and the page hydrates', async () => {
    const outfile = join(stage.folder, 'server.cjs');
    const entryPoints = ['tests/integrations/hooks-server.jsx'];
    await bundle({ entryPoints, outfile, platform: 'node', format: 'cjs' });
    const output = await promisify(execFile)(process.execPath, [
      outfile,
      JSON.stringify(stage.network),
    ]);
    assert.deepEqual({ ...output }, { stdout: '<p>Counting…</p>', stderr: '' });
    assert.deepEqual(stage.west.requests, []);

    const { page, hooks, messages } = await openHooks();
    await hooks.evaluate((hooks, given) => hooks.hydrate(...given), [output.stdout, stage.network]);
    await settles(() => textsOf(page, '#total'), ['10000 strikes']);
    assert.deepEqual(complaints(messages), []);
  });

  test("no render pairs a request with another's result, and unmounting frees all", async () => {
    const { hooks, render, renders, shows } = await openHooks();
    const options = { network: stage.network };
    await render({ options, request: null });
    await shows('fields', 19);
    await shows('loading', false);
    assert.deepEqual(stage.west.requests.filter(isCount), []);
    await render({ options, request: {} });
    await shows('total', 10_000);

    const hold = faults.hold();
    stage.west.inject(hold, { on: 'count' });
    await render({ options, request: large });
    await hold.arrived;
    const later = (await renders()).filter(({ request }) => request?.filters);
    assert.deepEqual(
      [later[0].total, later[0].previous, later[0].loading],
      [undefined, 10_000, true],
    );
    assert.ok(later.every(({ total }) => !(total > stage.count(large).total)));

    await hooks.evaluate(({ unmount }) => unmount());
    await stage.west.waitFor(({ aborted }) => aborted);
    hold.release();
    const codes = await hooks.evaluate(({ federations }) =>
      Promise.all(
        [...federations].map((federation) => federation.query().catch(({ code }) => code)),
      ),
    );
    assert.deepEqual(codes, ['closed']);
  });

  test("functions follow the latest render, and a new identity drops the last user's counts", async () => {
    const { hooks, render, renders, shows } = await openHooks();
    const network = { ...stage.network, remoteRequests: { headers: ['Authorization'] } };
    const options = { network, identity: 'first' };
    await render({ options, token: 'Bearer one', request: {} });
    await shows('total', 10_000);
    await render({ options, token: 'Bearer two', request: large });
    await shows('total', stage.count(large).total);
    assert.equal(stage.west.requests.findLast(isCount).headers.authorization, 'Bearer two');
    assert.equal(await hooks.evaluate(({ federations }) => federations.size), 1);

    const seen = (await renders()).length;
    await render({
      options: { network, identity: 'second' },
      token: 'Bearer three',
      request: large,
    });
    const { total, previous, loading } = (await renders())[seen];
    assert.deepEqual([total, previous, loading], [undefined, undefined, true]);
    await shows('total', stage.count(large).total);
  });

  test('a hook counts entities, with inner aggregations and bounds', async () => {
    const { render, renders, shows } = await openHooks();
    const network = { ...stage.network, entities: { airport: { id: 'airport.name' } } };
    const request = {
      count: 'airport',
      nodesFilter: ['north'],
      aggregations: { 'wildlife.size': { aggregations: { time_of_day: {} } } },
    };
    await render({ options: { network }, request });
    await shows('loading', false);
    const { result } = (await renders()).at(-1);
    const airports = (...clauses) =>
      stage.count({
        filters: { op: 'and', content: clauses },
        nodesFilter: ['north'],
        aggregations: ['airport.name'],
      }).aggregations['airport.name'].buckets.length;
    const find = ({ buckets }, key) => buckets.find((bucket) => bucket.key === key);
    const inner = find(result.aggregations['wildlife.size'], 'Large').aggregations.time_of_day;
    assert.deepEqual(
      [result.total, result.exact, find(inner, 'Dawn').doc_count],
      [airports(), true, airports(large.filters, isIn('time_of_day', 'Dawn'))],
    );

    const masking = { roundTo: 10 };
    const remoteNodes = network.remoteNodes.map((node) => ({ ...node, masking }));
    await render({ options: { network: { remoteNodes } }, request: {} });
    await shows('loading', false);
    const { total, atMost, causes } = (await renders()).at(-1).result;
    assert.ok(total < 10_000 && atMost > 10_000);
    assert.equal(causes[0].code, 'masked');
  });

  test('bad options and bad requests show as errors', async () => {
    const { render, shows } = await openHooks();
    await render({ options: { network: [] }, request: {} });
    await shows('error', 'invalid_config');
    await shows('loading', false);
    await render({ options: { network: stage.network }, request: { aggregations: ['damge'] } });
    await shows('error', 'unknown_field');
  });
}
