// The portal's main path, with only the page commands that Firefox's and WebKit's drivers share.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { startBrowser } from '../support/browser.mjs';
import { eventually, scratchFolder } from './support.mjs';

test('the portal counts, draws, saves a cohort and filters by a cell', async (t) => {
  const site = scratchFolder();
  await bundlePortal(site);
  writeFileSync(join(site, 'a.csv'), 'sex,smoker\nF,Current\nF,Never\nF,Never\nM,Current\n');
  const remoteNodes = [{ displayName: 'A', kind: 'local', dataUrl: 'a.csv' }];
  writeFileSync(join(site, 'network.json'), JSON.stringify(remoteNodes));
  const browser = await startBrowser({ folders: { '/portal': site } });
  t.after(browser.stop);
  const { page, errors } = await browser.openPage('/portal/');
  const texts = (selector) => () =>
    page.evaluate(
      (all) => [...document.querySelectorAll(all)].map((each) => each.textContent.trim()),
      selector,
    );
  const click = (selector) =>
    eventually(
      () => page.evaluate((one) => document.querySelector(one).click() ?? true, selector),
      true,
    );

  await eventually(texts('.total'), ['4 records']);
  await eventually(texts('.plot[data-certainty=exact]'), ['', '']);
  await click('.tabs a[href*="view=table"]');
  await eventually(texts('.result td'), [...'123101224']);
  await click('[title="Filter to F, Never"]');
  await eventually(texts('.total'), ['2 records']);
  await click('.tabs a[href*="view=cohort"]');
  await eventually(texts('.editor .words'), ['Sex: F', 'Smoker: Never']);
  await page.evaluate(() => {
    const input = Object.assign(document.querySelector('.saved [type=text]'), { value: 'Mine' });
    input.dispatchEvent(new Event('input'));
  });
  await click('.saved .primary');
  await eventually(texts('.saved li strong'), ['Mine']);
  assert.deepEqual(errors, []);
});
