// Follows docs/walkthrough.md to the letter, and holds its results against a direct count.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { read } from '../../docs/manual.mjs';
import { donors, portoWorkbook } from './clinic.mjs';
import { expect, outcomeOf, workplace } from './support.mjs';

const squeezed = (text) => text.replaceAll(/\s+/g, ' ').trim();

/** `{ key: describe(the donors with that key) }` */
function tabulate(list, keyOf, describe = (group) => group.length) {
  const keys = list.map((donor) => keyOf(donor) ?? '__missing__');
  return Object.fromEntries(
    keys.map((key) => [key, describe(list.filter((_, i) => keys[i] === key))]),
  );
}

const byKey = ({ buckets }, describe = (bucket) => bucket.doc_count) =>
  Object.fromEntries(buckets.map((bucket) => [bucket.key, describe(bucket)]));

export default function (stage) {
  async function follow(place) {
    const { lyon, toronto, oslo } = stage.clinic;
    const page = read('docs/walkthrough.md')
      .replaceAll('https://lyon.example/graphql', lyon.graphqlUrl)
      .replaceAll('https://toronto.example/graphql', toronto.graphqlUrl)
      .replaceAll('https://oslo.example', oslo.url)
      .replaceAll(/(?<=\/|"index": ")donors\b/g, oslo.index);
    const PATH = [join(stage.project, 'node_modules/.bin'), process.env.PATH].join(delimiter);
    let output;
    for (const [, language, code] of page.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
      if (language === 'json') place.write('portal/network.json', code);
      if (language === 'sh') {
        const shell = spawn('sh', ['-c', code], { cwd: place.folder, env: { PATH } });
        output = squeezed((await expect(0, outcomeOf(shell))).stdout);
      }
      for (const excerpt of language === 'text' ? code.split('…').map(squeezed) : []) {
        assert.ok(
          output.includes(excerpt),
          `The page shows\n${excerpt}\nbut the output is\n${output}`,
        );
      }
    }
  }

  test('the walkthrough takes four sites to a portal that agrees with a direct count', async (t) => {
    const place = workplace(stage.project, { 'porto.xlsx': await portoWorkbook() });
    await follow(place);

    const request = {
      count: 'donor',
      aggregations_filter_themselves: true,
      filters: { op: 'gte', content: { fieldName: 'age', value: 40 } },
      aggregations: {
        stage: { aggregations: ['sex'] },
        age: { histogram: { interval: 10 } },
      },
    };
    const asking = place.run('query', 'portal', '-f', 'json', '-r', JSON.stringify(request));
    const { total, exact, aggregations } = JSON.parse((await expect(0, asking)).stdout);
    const matching = donors.filter(({ age }) => age >= 40);
    assert.deepEqual([total, exact, aggregations.stage.exact], [matching.length, true, true]);
    assert.deepEqual(
      byKey(aggregations.age.histogram),
      tabulate(matching, ({ age }) => Math.floor(age / 10) * 10),
    );
    assert.deepEqual(
      byKey(aggregations.stage, (bucket) => byKey(bucket.aggregations.sex)),
      tabulate(
        matching,
        (donor) => donor.stage,
        (group) => tabulate(group, ({ sex }) => sex),
      ),
    );

    const { page, errors, close } = await stage.browser.openPage(await place.preview(t, 'portal'));
    t.after(close);
    const showsCountOf = (list) => {
      const records = list.reduce((sum, { specimens }) => sum + specimens, 0);
      return page.locator('.total', { hasText: new RegExp(`^${records} `) }).waitFor();
    };
    await showsCountOf(donors);
    await page
      .locator('.facet[aria-label="Sex"]')
      .getByRole('checkbox', { name: /^Female/ })
      .click();
    await showsCountOf(donors.filter(({ sex }) => sex === 'Female'));
    assert.deepEqual(errors, []);
  });
}
