// The packed tarball, installed outside the checkout and run against three real Arranger nodes.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { cp, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { stripVTControlCharacters } from 'node:util';
import { gzipSync } from 'node:zlib';
import { build as esbuild } from 'esbuild';
import { root } from '../../scripts/lib/shell.mjs';
import { awkward, startNetwork } from '../servers/index.mjs';
import { assertCounts } from '../support/assert-counts.mjs';
import { startBrowser } from '../support/browser.mjs';
import { directCount } from '../support/direct-count.mjs';
import { countInNode, entries, env, exec, here, installTools, pack, project } from './consumer.mjs';

const dataset = awkward();
const expected = directCount(dataset, { aggregations: ['status'] });
const strictPolicy =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; img-src data:; connect-src http://127.0.0.1:*";
let scratch, tools, tarball, bare, app, servers, browser;

before(async () => {
  scratch = await mkdtemp(join(tmpdir(), 'crosstally-package-'));
  [tools, tarball] = await Promise.all([installTools(), pack(scratch)]);
  [bare, app] = await Promise.all([project(scratch, tarball), project(tools, tarball)]);
  servers = await startNetwork(dataset, { hub: false });
  for (const folder of [bare, app]) {
    await cp(join(here, 'apps/page'), folder, { recursive: true });
    await writeFile(
      join(folder, 'network.js'),
      `export default ${JSON.stringify(servers.network)}`,
    );
  }
  browser = await startBrowser({
    folders: { '/some/sub-path': bare, '/': join(app, 'dist'), '/app': app },
    headers: { 'Content-Security-Policy': strictPolicy },
  });
});
after(async () => {
  await Promise.all([browser?.stop(), servers?.stop()]);
  for (const folder of [scratch, app]) if (folder) await rm(folder, { recursive: true });
});

const program = (name) => join(tools, 'node_modules/.bin', name);

async function assertCounted(url) {
  const { page, errors } = await browser.openPage(url);
  const shown = await page.locator('output:not(:empty)').textContent().catch(String);
  assert.deepEqual({ shown, errors }, { shown: String(expected.total), errors: [] });
  return page;
}

/** Starts a tool's server, and resolves to the address that it prints. */
async function serve(t, name, ...args) {
  const server = spawn(program(name), args, {
    cwd: app,
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  t.after(() => (server.kill(), exited));
  let output = '';
  for await (const [chunk] of on(server.stdout, 'data', { signal: AbortSignal.timeout(90_000) })) {
    output += stripVTControlCharacters(String(chunk));
    const [address] = /http:\/\/127\.0\.0\.1:\d+(?=\D)/.exec(output) ?? [];
    if (address) return address;
  }
}

test('installs with no dependencies, and counts in Node', async () => {
  const installed = await readdir(join(bare, 'node_modules'));
  assert.deepEqual(
    installed.filter((name) => !name.startsWith('.')),
    ['crosstally'],
  );
  assertCounts(await countInNode(bare, servers.network), expected);
  assert.ok(createRequire(join(bare, 'count.mjs'))('crosstally/network.schema.json').$schema);
});

test('nothing happens at import', async () => {
  await cp(join(here, 'apps/watch-import.mjs'), join(app, 'watch-import.mjs'));
  assert.equal(await exec(app, process.execPath, 'watch-import.mjs', ...entries), '[]');
});

async function assertWithinCeiling(t, bodies) {
  const bytes = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  t.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes > 50_000 && bytes <= 300_000, `${bytes} bytes gzipped`);
}

test('a plain module script counts under a sub-path and a strict policy, within 300 kB', async (t) => {
  const { page, errors } = await browser.openPage();
  const bodies = [];
  page.on('response', (response) => {
    if (response.url().startsWith(browser.origin)) bodies.push(response.body());
  });
  await page.goto(`${browser.origin}/some/sub-path/plain.html`);
  assert.equal(await page.locator('output:not(:empty)').textContent(), String(expected.total));
  assert.deepEqual(errors, []);
  await assertWithinCeiling(t, bodies);
});

test('a page of other kinds of node stays within 300 kB too', async (t) => {
  const { page } = await browser.openPage();
  const bodies = [];
  page.on('response', (response) => bodies.push(response.body()));
  await page.evaluate(async () => {
    const { createFederation } = await import('/dist/index.js');
    const node = { displayName: 'n', kind: 'opensearch', url: '/unused', index: 'i' };
    (await createFederation({ network: [node] })).close();
  });
  await assertWithinCeiling(t, bodies);
});

test('esbuild', async () => {
  const outdir = join(app, 'esbuild');
  await esbuild({ entryPoints: [join(app, 'main.js')], bundle: true, format: 'esm', outdir });
  await cp(join(app, 'index.html'), join(outdir, 'index.html'));
  await assertCounted('/app/esbuild/');
});

test('webpack', async () => {
  const webpack = createRequire(join(app, 'main.js'))('webpack');
  const path = join(app, 'webpack');
  const stats = await new Promise((resolve, reject) => {
    const options = { mode: 'production', context: app, entry: './main.js', output: { path } };
    webpack(options, (error, result) => (error ? reject(error) : resolve(result)));
  });
  const { errors, warnings } = stats.compilation;
  // Its advice on sizes is about bytes before compression.
  const faults = [...errors, ...warnings].filter(
    ({ message }) => !/size limit|performance recommendations/.test(message),
  );
  assert.deepEqual(faults.map(String), []);
  await cp(join(app, 'index.html'), join(path, 'index.html'));
  await assertCounted('/app/webpack/');
});

test('Vite, built', async () => {
  await exec(app, program('vite'), 'build');
  await assertCounted('/index.html');
});

test('Vite, in development', async (t) => {
  await (await assertCounted(await serve(t, 'vite', '--host', '127.0.0.1', '--port', '0'))).close();
});

test('Next.js, on the server and after hydration', async (t) => {
  await cp(join(here, 'apps/next'), app, { recursive: true });
  await exec(app, program('next'), 'build');
  const page = await assertCounted(await serve(t, 'next', 'start', '-H', '127.0.0.1', '-p', '0'));
  assert.equal(await page.textContent('#server'), String(expected.total));
  await page.close();
});

test('publint finds nothing', async () => {
  assert.match(await exec(app, program('publint'), 'run', tarball, '--strict'), /All good/);
});

test('arethetypeswrong finds nothing, for a package of ES modules', async () => {
  const options = ['--ignore-rules', 'cjs-resolves-to-esm', '--no-definitely-typed'];
  assert.match(await exec(app, program('attw'), tarball, ...options), /No problems found/);
});

async function assertCompiles(folder, names) {
  const imports = names.map((name, i) => `export * as entry${i} from '${name}';`);
  const use = `import { createFederation } from 'crosstally';
    const federation = await createFederation({ network: [{ displayName: 'A' }] });
    export const total: number = (await federation.query({ aggregations: ['a'] })).total;
    // @ts-expect-error The types are not "any".
    await federation.query({ aggregations: 1 });`;
  await writeFile(join(folder, 'use.ts'), [...imports, use].join('\n'));
  const options =
    '--strict --exactOptionalPropertyTypes --noEmit --target es2022 --module nodenext';
  const tsc = join(root, 'node_modules/.bin/tsc');
  assert.equal(await exec(folder, tsc, ...options.split(' '), 'use.ts'), '');
}

test('the types compile in a strict project that has none of the peers', () =>
  assertCompiles(
    bare,
    entries.filter((name) => !/graphql|react/.test(name)),
  ));

test('the types compile beside the newest peers', () => assertCompiles(app, entries));
