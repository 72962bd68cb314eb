// Bundles the portal in demo/ with the package in dist/.
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { npmPackages } from './install.mjs';
import { licencesOf } from './licences.mjs';
import { root } from './shell.mjs';

const demo = join(root, 'demo');

let installed;
export const installPortalPackages = () => (installed ??= npmPackages(demo));

/** The chunks that a visit waits for: the engine and sign-in, but not the local index. */
function startingChunks({ outputs }) {
  const entry = Object.keys(outputs).find((path) => basename(path) === 'portal.js');
  const needed = new Set([entry]);
  for (const path of needed) {
    for (const { path: imported, external } of outputs[path].imports) {
      if (!external && !outputs[imported].entryPoint?.endsWith('dist/local.js'))
        needed.add(imported);
    }
  }
  needed.delete(entry);
  return [...needed].map((path) => basename(path));
}

/** Names those chunks in the page, so that all are fetched in one round trip. */
function pageFor(metafile) {
  const links = startingChunks(metafile).map(
    (name) => `  <link rel="modulepreload" href="assets/${name}" />\n  `,
  );
  const page = readFileSync(join(demo, 'public/index.html'), 'utf8');
  return page.replace('</head>', `${links.join('')}</head>`);
}

/** Writes the portal into `folder`, keeping any network.json there. */
export async function bundlePortal(folder, { switches = false } = {}) {
  await installPortalPackages();
  const { build } = await import('esbuild');
  const assets = join(folder, 'assets');
  rmSync(assets, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: demo,
    entryPoints: switches
      ? { portal: 'src/showcase/main.tsx', style: 'src/showcase/style.css' }
      : { portal: 'src/main.ts', style: 'src/styles/index.css' },
    outdir: assets,
    alias: { crosstally: join(root, 'dist/index.js') },
    loader: { '.woff2': 'file' },
    // The package's chunks import one another, and say truly that this has no effect.
    logOverride: { 'ignored-bare-import': 'silent' },
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    format: 'esm',
    target: ['chrome120', 'firefox120', 'safari17'],
  });
  const own = ['LICENSE', 'dist/licences.txt'].map((path) =>
    readFileSync(join(root, path), 'utf8'),
  );
  const licences = ['# crosstally\n', ...own, licencesOf(metafile, demo)];
  writeFileSync(join(assets, 'licences.txt'), licences.join('\n'));
  writeFileSync(join(folder, 'index.html'), pageFor(metafile));
  cpSync(join(demo, 'public'), folder, { recursive: true, force: false });
}
