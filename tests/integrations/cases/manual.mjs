// The code in docs/integrations.md, as written, all on one page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { root } from '../../../scripts/lib/shell.mjs';
import { blocks } from '../../docs/manual.mjs';
import { bundle } from '../build-examples.mjs';
import { settles, textsOf } from '../stage.mjs';

// What the manual takes for granted. Each use of `root` is a new one.
const setting = `
  import { createFederation } from 'crosstally';
  import { createRoot } from 'react-dom/client';
  const network = await (await fetch('/examples/network.json')).json();
  const federation = await createFederation({ network });
  const add = (id) => document.body.appendChild(Object.assign(document.createElement('div'), { id }));
  const root = { render: (element) => createRoot(add('root')).render(element) };
  const show = (warnings) => add('warnings').append(...warnings);
  add('stats');`;

export function manualCases(stage) {
  test('its code counts the whole network', async () => {
    const contents = [setting, ...blocks('docs/integrations.md', 'jsx?')].join('\n');
    await bundle({
      stdin: { contents, loader: 'jsx', resolveDir: root },
      outfile: `${stage.folder}/manual.js`,
    });
    const { page } = await stage.open('/');
    await page.evaluate(() => import('/examples/manual.js').then(() => {}));
    const [commonest] = stage.buckets('damage');
    const shown = async () => [
      (await textsOf(page, '[data-fieldname=damage] .bucket-item'))[0],
      (await page.textContent('#stats')).split(' ')[0],
      (await textsOf(page, '#root')).at(-1),
    ];
    const facet = `${commonest.key} ${commonest.doc_count.toLocaleString('en-US')}`;
    await settles(shown, [facet, '10,000', '10000']);
    assert.equal((await textsOf(page, '#warnings')).join(''), '');
  });
}
