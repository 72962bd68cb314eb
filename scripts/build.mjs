// Builds dist/: the WebAssembly modules, an ES module for each entry in package.json, and types.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { embedModule, modulesFolder } from './lib/embed.mjs';
import { npmPackages } from './lib/install.mjs';
import { announce, root, run } from './lib/shell.mjs';
import { compile } from './lib/toolchain.mjs';

await npmPackages();
const folder = await compile('wasm');
for (const file of readdirSync(folder).filter((name) => name.endsWith('.wasm'))) {
  embedModule(folder, basename(file, '.wasm'));
}

announce('Bundling dist/');
const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const entries = Object.values(exports).flatMap((entry) => entry.default ?? []);
const { build } = await import('esbuild');
rmSync(join(root, 'dist'), { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: entries.map((path) => path.replace('./dist', './web').replace(/js$/, 'ts')),
  outdir: 'dist',
  outbase: 'web',
  chunkNames: 'chunks/[hash]',
  alias: { 'crosstally-modules': modulesFolder },
  packages: 'external',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
});
await run(process.execPath, ['node_modules/typescript/bin/tsc']);
