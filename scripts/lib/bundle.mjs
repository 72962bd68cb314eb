// Makes dist/ from web/ and the embedded modules: an ES module for each entry, and the types.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { modulesFolder } from './embed.mjs';
import { licencesInWasm, licencesOf } from './licences.mjs';
import { announce, root, run } from './shell.mjs';

// An embedded module is already minified, and breaking its base64 into lines would enlarge it.
const copyModules = {
  name: 'copy-modules',
  setup(bundler) {
    bundler.onLoad({ filter: /\.js$/ }, ({ path }) =>
      dirname(path) === modulesFolder ? { contents: readFileSync(path), loader: 'copy' } : null,
    );
  },
};

export async function bundle() {
  announce('Bundling dist/');
  const { exports, peerDependencies } = JSON.parse(
    readFileSync(join(root, 'package.json'), 'utf8'),
  );
  const entries = Object.values(exports).flatMap((entry) => entry.default ?? []);
  const { build } = await import('esbuild');
  rmSync(join(root, 'dist'), { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: entries.map((path) => path.replace('./dist', './web').replace(/js$/, 'ts')),
    outdir: 'dist',
    outbase: 'web',
    chunkNames: 'chunks/[hash]',
    assetNames: 'chunks/[name]-[hash]',
    alias: {
      'crosstally-modules': modulesFolder,
      papaparse: './node_modules/papaparse/papaparse.min.js',
    },
    plugins: [copyModules],
    // Drops the libraries' AMD wrappers, whose dependencies an app's bundler would try to resolve.
    define: { define: 'undefined' },
    // Every other package is bundled, so that a page needs no import map.
    external: Object.keys(peerDependencies),
    bundle: true,
    splitting: true,
    metafile: true,
    minify: true,
    // Node prints the line on which an uncaught error arose.
    lineLimit: 100,
    format: 'esm',
    target: 'es2022',
  });
  const inWasm = licencesInWasm(readFileSync(join(root, 'LICENSE'), 'utf8'));
  writeFileSync(join(root, 'dist/licences.txt'), `${licencesOf(metafile, root)}\n${inWasm}`);
  await run(process.execPath, ['node_modules/typescript/bin/tsc']);
}
