// Bundles examples/ against the built package and the libraries of this folder's manifest.
import { cp, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { build } from 'esbuild';
import { npmPackages } from '../../scripts/lib/install.mjs';
import { root } from '../../scripts/lib/shell.mjs';

const here = join(root, 'tests/integrations');
export const pages = ['arranger', 'instantsearch', 'react'];

/** A network of wildlife strikes as the examples expect it, with records and text search. */
export function withRecords({ remoteNodes }) {
  const textFields = ['wildlife.species', 'airport.name'];
  return { remoteNodes: remoteNodes.map((node) => ({ ...node, records: true, textFields })) };
}

/** `bundle` takes esbuild's options. Libraries are in development mode, which checks the most. */
export async function bundle(options) {
  await npmPackages(here);
  const libraries = join(here, 'node_modules');
  return build({
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    jsx: 'automatic',
    nodePaths: [libraries],
    // One React, whichever others the libraries bring.
    alias: { react: join(libraries, 'react'), 'react-dom': join(libraries, 'react-dom') },
    // Arranger's components expect webpack's globals.
    define: { global: 'globalThis', 'process.env': '{}', 'process.env.NODE_ENV': '"development"' },
    logLevel: 'error',
    ...options,
  });
}

/** Returns a folder with a page for each example, and network.json beside them. */
export async function buildExamples(network, outdir = join(root, 'build/examples')) {
  await mkdir(outdir, { recursive: true });
  const entryPoints = pages.map((page) => `examples/${page}/main.js*`);
  await bundle({ entryPoints, outdir, outbase: 'examples' });
  for (const file of ['style.css', ...pages.map((page) => `${page}/index.html`)]) {
    await cp(join(root, 'examples', file), join(outdir, file));
  }
  await writeFile(join(outdir, 'network.json'), JSON.stringify(network));
  return outdir;
}
