// Opens the portal in Chromium and reads it as a user would.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Papa from 'papaparse';
import { isForMembers } from '../../demo/showcase/own-nodes.mjs';
import { networkSettings } from '../../demo/showcase/settings.mjs';
import { birdstrikes } from '../servers/datasets/birdstrikes.mjs';
import { directCount } from '../support/direct-count.mjs';

const patienceMs = 30_000;
const requireFromDemo = createRequire(new URL('../../demo/', import.meta.url));

export const everyRecord = await birdstrikes();
export const publicRecords = {
  ...everyRecord,
  nodes: everyRecord.nodes.map((node) => ({
    ...node,
    records: node.records.filter((record) => !isForMembers(node.nodeId, record)),
  })),
};

export const among = (fieldName, ...value) => ({ op: 'in', content: { fieldName, value } });
export const allOf = (...content) => ({ op: 'and', content });
export const linkWith = (filters) => `?filters=${encodeURIComponent(JSON.stringify(filters))}`;
export const written = (count) => count.toLocaleString('en');

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'crosstally-portal-test-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Waits until `read()` gives the expected value, or text that matches it. */
export async function eventually(read, expected) {
  const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + patienceMs; ; await sleep(25)) {
    try {
      return check(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

const textsOf = (rows, ...selectors) =>
  rows.evaluateAll(
    (all, wanted) => all.map((row) => wanted.map((each) => row.querySelector(each).textContent)),
    selectors,
  );

/** Opens a page that is closed, and must have raised no error, when the test `t` ends. */
export async function openPortal(t, browser, url, options = {}) {
  const viewport = { width: 1280, height: 900 };
  const { page, errors, close } = await browser.openPage(url, { viewport, ...options });
  page.setDefaultTimeout(patienceMs);
  t.after(async () => {
    await close();
    assert.deepEqual(errors, []);
  });
  const facet = (label) => page.locator(`.facet[aria-label="${label}"]`);
  const button = (name) => page.getByRole('button', { name, exact: true });

  const portal = {
    page,
    facet,
    button,
    total: () => page.locator('.total').textContent(),
    standing: () => page.locator('.total + p').textContent(),
    alert: () => page.getByRole('alert').textContent(),
    chips: () => page.locator('.chip > span:not(.unseen)').allTextContents(),
    nodes: () => textsOf(page.locator('.node'), 'label', '.node-hits', '.pill'),
    values: (label) => textsOf(facet(label).locator('.value'), '.key', '.figure'),
    rows: (within = page) =>
      within
        .locator('tbody tr')
        .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent))),
    box: (label, key) =>
      facet(label)
        .locator('.value', { has: page.getByText(key, { exact: true }) })
        .getByRole('checkbox'),

    /** The total and each node's hits come to be those of a direct count. */
    async agrees(dataset, request) {
      const { total, nodes } = directCount(dataset, request);
      await eventually(portal.total, new RegExp(`^${written(total)} `));
      await eventually(
        portal.nodes,
        nodes.map(({ name, hits, status }) =>
          status === 'OK' ? [name, written(hits), 'Answered'] : [name, '–', 'Left out'],
        ),
      );
    },

    /** The text of the file that a click on this control saves. */
    async saved(control) {
      const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
      return new TextDecoder().decode(readFileSync(await download.path()));
    },

    async exported(name = 'Export CSV') {
      const text = await portal.saved(button(name));
      return Papa.parse(text, { header: true, skipEmptyLines: true }).data;
    },

    async assertAccessible() {
      await page.evaluate(requireFromDemo('axe-core').source);
      const { violations } = await page.evaluate(() =>
        globalThis.axe.run({ resultTypes: ['violations'] }),
      );
      assert.deepEqual(
        violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
        [],
      );
    },
  };
  return portal;
}

/** A facet's rows by a direct count, each figure after `sign`. */
export function directRows(dataset, field, { options = { top: 8 }, sign = '', ...request } = {}) {
  const { aggregations } = directCount(dataset, { ...request, aggregations: { [field]: options } });
  const { values = [] } = networkSettings.dictionary[field] ?? {};
  const place = ({ key }) => (values.includes(key) ? values.indexOf(key) : values.length);
  const inOrder = (a, b) =>
    place(a) - place(b) || (values.length > 0 && a.key.localeCompare(b.key));
  return aggregations[field].buckets
    .toSorted(inOrder)
    .map(({ key, doc_count }) => [key, sign + written(doc_count)]);
}
