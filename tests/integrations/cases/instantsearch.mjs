import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createFederation, NOT_AVAILABLE } from '../../../dist/index.js';
import { createSearchClient } from '../../../dist/instantsearch.js';
import { faults } from '../../servers/index.mjs';
import { isIn, settles, textsOf } from '../stage.mjs';

const all = (...content) => ({ op: 'and', content });
const number = (count) => count.toLocaleString('en-US');

export function instantsearchCases(stage) {
  const records = () => stage.dataset.nodes.flatMap((node) => node.records);
  const rows = (buckets) => buckets.map(({ key, doc_count }) => `${key}${number(doc_count)}`);
  const listed = (page, id) => textsOf(page, `#${id} .ais-RefinementList-item`);
  const showsTotal = (page, total) =>
    settles(async () => (await page.textContent('#stats')).split(' ')[0], number(total));

  async function clientFor(t, options, network = stage.network) {
    const federation = await createFederation({ network });
    t.after(() => federation.close());
    const client = createSearchClient(federation, options);
    return async (params) => (await client.search([{ indexName: 'strikes', params }])).results[0];
  }

  test('refinement lists, facet search and a range count the whole network', async () => {
    const { page } = await stage.open('/examples/instantsearch/');
    await showsTotal(page, 10_000);
    const damage = stage.buckets('damage');
    await settles(() => listed(page, 'damage'), rows(damage));
    const fastest = Math.max(...records().map(({ speed_knots = 0 }) => speed_knots));
    assert.equal(await page.getAttribute('#speed input >> nth=1', 'placeholder'), String(fastest));

    await page.locator('#damage').getByText('Substantial').click();
    const filters = isIn('damage', 'Substantial');
    await showsTotal(page, stage.count({ filters }).total);
    assert.deepEqual((await listed(page, 'damage')).sort(), rows(damage).sort());

    await page.fill('#species input[type=search]', 'GULL');
    const gulls = stage
      .buckets('wildlife.species', { filters })
      .filter(({ key }) => /gull/i.test(key));
    await settles(() => listed(page, 'species'), rows(gulls.slice(0, 6)));
    assert.match(await page.textContent('#species mark'), /^gull$/i);

    await page.fill('#speed input >> nth=0', '150');
    await page.click('#speed button');
    const fast = all(filters, { op: 'gte', content: { fieldName: 'speed_knots', value: 150 } });
    await showsTotal(page, stage.count({ filters: fast }).total);
    assert.equal(await page.textContent('#status'), '');
  });

  test('text, sorting and paging show the records of all nodes', async () => {
    const { page } = await stage.open('/examples/instantsearch/');
    await page.fill('#search input', 'goos');
    const geese = records().filter(({ wildlife, airport }) =>
      /goos/i.test(`${wildlife.species} ${airport.name}`),
    );
    await showsTotal(page, geese.length);
    await page.selectOption('#sort select', 'costliest');
    const costs = geese.map(({ cost }) => cost.total).sort((a, b) => b - a);
    const shown = async () =>
      (await textsOf(page, '.ais-Hits-item')).map((text) => Number(text.split('$')[1]));
    await settles(shown, costs.slice(0, 6));
    await page.getByLabel('Page 2', { exact: true }).click();
    await settles(shown, costs.slice(6, 12));
    await stage.screenshot(page, 'instantsearch');
  });

  test('a failed node is named on the page and in the results', async (t) => {
    stage.west.inject(faults.respond({ status: 500 }));
    const { page } = await stage.open('/examples/instantsearch/');
    await showsTotal(page, stage.count({ nodesFilter: ['north', 'south'] }).total);
    assert.match(await page.textContent('#status'), /incomplete\. West: /);
    const { exhaustiveNbHits, crosstally } = await (await clientFor(t))({});
    assert.deepEqual([exhaustiveNbHits, crosstally.nodes[2].status], [false, 'ERROR']);
  });

  test('InstantSearch gets no partial counts unless somebody hears of them', async (t) => {
    const { default: instantsearch } = await import('instantsearch.js/es/index.js');
    stage.west.inject(faults.respond({ status: 500 }));
    const federation = await createFederation({ network: stage.network });
    t.after(() => federation.close());
    const outcomeOf = (options) =>
      new Promise((resolve) => {
        instantsearch({
          indexName: 'strikes',
          searchClient: createSearchClient(federation, options),
        })
          .on('error', ({ code }) => resolve(code))
          .addWidgets([
            {
              $$type: 'test',
              render: ({ results }) => results?.crosstally && resolve(results.nbHits),
            },
          ])
          .start();
      });
    const partial = stage.count({ nodesFilter: ['north', 'south'] }).total;
    const onStatus = () => {};
    const choices = [{}, { onStatus }, { allowPartial: true }, { onStatus, allowPartial: false }];
    assert.deepEqual(await Promise.all(choices.map(outcomeOf)), [
      'incomplete',
      partial,
      partial,
      'incomplete',
    ]);
  });

  test("each of Algolia's ways to filter selects the right records", async (t) => {
    const search = await clientFor(t);
    const cases = [
      [
        { facetFilters: [['damage:Minor', 'damage:Medium'], 'season:-Winter'] },
        (r) => ['Minor', 'Medium'].includes(r.damage) && r.season !== 'Winter',
      ],
      [{ facetFilters: 'damage:M*' }, () => false],
      [{ facetFilters: ['damage:\\-None'] }, () => false],
      [{ facetFilters: [`weekday:${NOT_AVAILABLE}`] }, (r) => !r.weekday],
      [
        { numericFilters: ['speed_knots!=140', ['cost.total>1e4', 'speed_knots = 100']] },
        (r) => r.speed_knots !== 140 && (r.cost.total > 1e4 || r.speed_knots === 100),
      ],
      [{ numericFilters: [`flight_date<${Date.UTC(1995, 0)}`] }, (r) => r.year < '1995'],
      [
        { filters: 'speed_knots:100 TO 120 AND (airport.state:"New York" OR NOT damage:None)' },
        (r) =>
          r.speed_knots >= 100 &&
          r.speed_knots <= 120 &&
          (r.airport.state === 'New York' || r.damage !== 'None'),
      ],
      [{ nodesFilter: ['west'] }, (r) => r.weekday],
    ];
    for (const [params, matches] of cases) {
      const { nbHits } = await search({ ...params, hitsPerPage: 0 });
      assert.deepEqual({ params, nbHits }, { params, nbHits: records().filter(matches).length });
    }
  });

  test('refuses what it would miscount', async (t) => {
    const search = await clientFor(t);
    for (const [params, message] of [
      [{ aroundLatLng: '1,2' }, /aroundLatLng is not supported/],
      [{ facetFilters: ['damage'] }, /field:value/],
      [{ numericFilters: ['speed_knots>'] }, /not a number/],
      [{ filters: 'year:1990 AND year:1991 OR year:1992' }, /bracket/],
      [{ filters: '(year:1990' }, /not an expression/],
      [{ filters: 'damage:"None' }, /not an expression/],
      [{ facetFilters: ['damge:None'] }, /"damage"/],
    ]) {
      await assert.rejects(search(params), { name: 'CrosstallyError', message });
    }
  });

  test('count-only nodes are in the total and the facets, but not in the pages', async (t) => {
    const remoteNodes = stage.network.remoteNodes.map((node) => ({
      ...node,
      records: node.nodeId === 'west',
    }));
    const search = await clientFor(t, {}, { remoteNodes });
    const { nbHits, nbPages, facets } = await search({ hitsPerPage: 10, facets: 'weekday' });
    const west = stage.count({ nodesFilter: ['west'] }).total;
    assert.deepEqual(
      [nbHits, nbPages, facets.weekday[NOT_AVAILABLE]],
      [10_000, Math.ceil(west / 10), 10_000 - west],
    );
  });
}
