// Builds, lints and runs every test. Name parts (lint, engine, fuzz, js) to run only those.
// The part `firefox`, which repeats the browser's core tests there, runs only when named.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { installFirefox } from '../tests/firefox/driver.mjs';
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
    npmPackages(join(root, 'tests/integrations')),
    // In turn, as both may need apt.
    chromiumPath().then(installFirefox),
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

const parts = {
  lint: () => node('scripts/lint.mjs'),

  async engine() {
    const folder = await compile('native');
    const programs = readdirSync(folder).filter((file) => file.endsWith('_tests'));
    await inParallel(programs, (name) => run(join(folder, name), [], { stdio: ['ignore', 1, 2] }));
  },

  fuzz: () => node('scripts/fuzz.mjs', '--short'),

  js: () => runTestFiles('tests'),

  firefox() {
    process.env.CROSSTALLY_BROWSER = 'firefox';
    return runTestFiles('tests/counts', 'tests/live');
  },
};

const known = Object.keys(parts);
const named = process.argv.slice(2);
for (const name of named) {
  if (!known.includes(name)) stop(`there is no part "${name}": use ${known.join(', ')}.`);
}
const isChosen = (name) => (named.length > 0 ? named.includes(name) : name !== 'firefox');

await node('scripts/build.mjs');
const hasTestFiles = isChosen('js') || isChosen('firefox');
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
