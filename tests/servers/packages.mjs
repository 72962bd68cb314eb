// The npm packages of this folder, which are installed on first use.
import { fileURLToPath } from 'node:url';
import { npmPackages } from '../../scripts/lib/install.mjs';

const installing = {};

/** Arranger 2 and Guppy have folders of their own, `arranger-2` and `guppy`. */
export function installServerPackages(folder = '.') {
  installing[folder] ??= npmPackages(fileURLToPath(new URL(folder, import.meta.url)));
  return installing[folder];
}

/** The URL of a file in an installed package, whether or not the package exports it. */
export async function packageFile(path) {
  await installServerPackages();
  return new URL(`node_modules/${path}`, import.meta.url);
}

/** The file URL of the module that exports Arranger's own merge, `resolveAggregation`. */
export async function arrangerMergeUrl() {
  const folder = '@overture-stack/arranger-graphql-router/dist/network/aggregations';
  return (await packageFile(`${folder}/AggregationAccumulator.js`)).href;
}
