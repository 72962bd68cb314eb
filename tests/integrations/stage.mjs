// What the examples' tests share: the nodes, a proxy before the western one, and a browser.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { birdstrikes, startFaultProxy, startNetwork } from '../servers/index.mjs';
import { startBrowser } from '../support/browser.mjs';
import { directCount } from '../support/direct-count.mjs';
import { buildExamples, withRecords } from './build-examples.mjs';

export const isIn = (fieldName, ...value) => ({ op: 'in', content: { fieldName, value } });

/** Waits until `read()` gives `expected`, and fails with the difference if it never does. */
export async function settles(read, expected) {
  const patience = AbortSignal.timeout(30_000);
  while (!patience.aborted && !isDeepStrictEqual(await read(), expected)) await sleep(50);
  if (patience.aborted) assert.deepEqual(await read(), expected);
}

export const textsOf = async (page, selector) =>
  (await page.locator(selector).allTextContents()).map((text) => text.replace(/\s+/g, ' ').trim());

const userAgentOfOneTest = () => `Mozilla/5.0 Chrome/150.0 Test/${randomUUID()}`;

export class Stage {
  #opened = [];
  #userAgent = userAgentOfOneTest();

  async start() {
    this.dataset = await birdstrikes();
    this.servers = await startNetwork(this.dataset, { hub: false });
    const nodes = withRecords(this.servers.network).remoteNodes;
    this.west = await startFaultProxy(nodes[2].graphqlUrl);
    this.network = {
      remoteNodes: nodes.with(2, { ...nodes[2], graphqlUrl: this.west.url, retries: 0 }),
    };
    this.folder = await mkdtemp(join(tmpdir(), 'crosstally-examples-'));
    await buildExamples(this.network, this.folder);
    this.browser = await startBrowser({ folders: { '/examples': this.folder } });
  }

  count = (request) => directCount(this.dataset, request);

  buckets = (field, request) =>
    this.count({ ...request, aggregations: [field] }).aggregations[field].buckets;

  async open(path) {
    this.#opened.push(await this.browser.openPage(path, { userAgent: this.#userAgent }));
    return this.#opened.at(-1);
  }

  /** Saves a picture in the folder that CROSSTALLY_SCREENSHOTS names, if any. */
  async screenshot(page, name) {
    const folder = process.env.CROSSTALLY_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
  }

  async reset() {
    const opened = this.#opened.splice(0);
    await Promise.all(opened.map(({ close }) => close()));
    // A closed page's last request may still be on its way, and is not the next test's.
    const ended = this.#userAgent;
    this.#userAgent = userAgentOfOneTest();
    this.west.drop(({ headers }) => headers['user-agent'] === ended);
    this.west.clear();
    assert.deepEqual(
      opened.flatMap(({ errors }) => errors),
      [],
    );
  }

  async stop() {
    await Promise.all([this.browser?.stop(), this.west?.stop(), this.servers?.stop()]);
    if (this.folder) await rm(this.folder, { recursive: true });
  }
}
