// Builds, lints and runs every test. Name parts (lint, engine, fuzz, js) to run only those.
// The part `firefox`, which repeats the browser's core tests there, runs only when named.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { installFirefox } from '../tests/firefox/driver.mjs';
import { chromiumPath } from './lib/install.mjs';
import { installPortalPackages } from './lib/portal.mjs';
import { announce, root, run } from './lib/shell.mjs';
import { compile } from './lib/toolchain.mjs';

const node = (...args) => run(process.execPath, args, { stdio: ['ignore', 1, 2] });

function testFiles(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : testFiles(path);
    return entry.name.endsWith('.test.mjs') ? [path] : [];
  });
}

// The test files share one OpenSearch, which takes long to start.
async function runTestFiles(...folders) {
  await installFirefox();
  const { installServerPackages, startOpenSearch } = await import('../tests/servers/index.mjs');
  await installServerPackages();
  const opensearch = await startOpenSearch();
  process.env.CROSSTALLY_OPENSEARCH_URL = opensearch.url;
  const options = ['--test', '--test-concurrency=2', '--test-reporter=spec'];
  await node(...options, ...folders.flatMap((folder) => testFiles(join(root, folder))));
  await opensearch.stop();
}

const parts = {
  lint: () => node('scripts/lint.mjs'),

  async engine() {
    const folder = await compile('native');
    for (const name of readdirSync(folder).filter((file) => file.endsWith('_tests'))) {
      await run(join(folder, name), [], { stdio: ['ignore', 1, 2] });
    }
  },

  fuzz: () => node('scripts/fuzz.mjs', '--short'),

  async js() {
    await chromiumPath();
    await installPortalPackages();
    await runTestFiles('tests');
  },

  firefox() {
    process.env.CROSSTALLY_BROWSER = 'firefox';
    return runTestFiles('tests/counts', 'tests/live');
  },
};

const chosen = process.argv.slice(2);
await node('scripts/build.mjs');
for (const [name, part] of Object.entries(parts)) {
  if (chosen.length > 0 ? !chosen.includes(name) : name === 'firefox') continue;
  const started = performance.now();
  await part();
  announce(`${name}: passed in ${Math.round((performance.now() - started) / 1000)} s`);
}
