// Builds, lints and runs every test. Name parts (lint, engine, fuzz, js) to run only those.
// `quick` runs the native tests and checks the types. It links no WebAssembly and starts no server.
// The parts `firefox` and `webkit` repeat the browser's core tests there, and run only when named.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { installFirefox } from '../tests/firefox/driver.mjs';
import { installWebKit } from '../tests/webkit/driver.mjs';
import { chromiumPath, npmPackages } from './lib/install.mjs';
import { inParallel } from './lib/parallel.mjs';
import { installPortalPackages } from './lib/portal.mjs';
import { announce, root, run, stop } from './lib/shell.mjs';
import { compile } from './lib/toolchain.mjs';

const node = (...args) => run(process.execPath, args, { stdio: ['ignore', 1, 2] });

function testFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testFiles(path);
    return entry.name.endsWith('.test.mjs') ? [path] : [];
  });
}

/** Installs what the test files need, and starts the servers that they share. */
async function prepareTestFiles() {
  const servers = await import('../tests/servers/index.mjs');
  const [opensearch] = await Promise.all([
    servers.startOpenSearch(),
    servers.installServerPackages(),
    // Several test files use these, and would install them over each other.
    servers.installServerPackages('arranger-2'),
    servers.installServerPackages('guppy'),
    npmPackages(join(root, 'tests/integrations')),
    // In turn, as each may need apt.
    chromiumPath()
      .then(installFirefox)
      .then(() => process.platform === 'linux' && installWebKit()),
  ]);
  process.env.CROSSTALLY_OPENSEARCH_URL = opensearch.url;
  const datasets = [servers.awkward(), await servers.birdstrikes()];
  const stopNodes = await servers.shareNetworks(opensearch.url, datasets);
  return () => stopNodes().then(opensearch.stop);
}

async function runTestFiles(...folders) {
  await prepared;
  const options = ['--test', '--test-concurrency=2', '--test-reporter=spec'];
  await node(...options, ...folders.flatMap((folder) => testFiles(join(root, folder))));
}

function runCoreTestsIn(browser) {
  process.env.CROSSTALLY_BROWSER = browser;
  return runTestFiles('tests/counts', 'tests/live');
}

const otherBrowsers = ['firefox', 'webkit'];
const onlyWhenNamed = ['quick', ...otherBrowsers];
const parts = {
  lint: () => node('scripts/lint.mjs'),

  async engine() {
    const folder = await compile('native');
    const programs = readdirSync(folder).filter((file) => file.endsWith('_tests'));
    await inParallel(programs, (name) => run(join(folder, name), [], { stdio: ['ignore', 1, 2] }));
  },

  async quick() {
    await npmPackages();
    const checkOnly = ['--noEmit', '--emitDeclarationOnly', 'false'];
    await Promise.all([parts.engine(), node('node_modules/typescript/bin/tsc', ...checkOnly)]);
  },

  fuzz: () => node('scripts/fuzz.mjs', '--short'),

  js: () => runTestFiles('tests'),

  firefox: () => runCoreTestsIn('firefox'),

  webkit: () => runCoreTestsIn('webkit'),
};

const known = Object.keys(parts);
const named = process.argv.slice(2);
for (const name of named) {
  if (!known.includes(name)) stop(`there is no part "${name}": use ${known.join(', ')}.`);
}
const isChosen = (name) =>
  named.length > 0 ? named.includes(name) : !onlyWhenNamed.includes(name);

if (known.some((name) => isChosen(name) && !['quick', 'engine', 'fuzz'].includes(name))) {
  await node('scripts/build.mjs');
}
const hasTestFiles = ['js', ...otherBrowsers].some(isChosen);
// Before the lint, which would install them at the same time.
if (hasTestFiles) await installPortalPackages();
// Much of this is waiting, so it goes on beside the earlier parts.
const prepared = hasTestFiles ? prepareTestFiles() : undefined;
for (const [name, part] of Object.entries(parts)) {
  if (!isChosen(name)) continue;
  const started = performance.now();
  await part();
  announce(`${name}: passed in ${Math.round((performance.now() - started) / 1000)} s`);
}
const stopServers = await prepared;
await stopServers?.();
