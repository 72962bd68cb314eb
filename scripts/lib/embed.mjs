// Wraps an Emscripten module, wasm included, as one ES module. No bundler, server or runtime then
// has a .wasm file to locate. The wasm is compressed first, so base64 costs little on the wire.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaEnvironment } from './install.mjs';
import { root } from './shell.mjs';

export const modulesFolder = join(root, 'build', 'modules');

// xz makes the engine a fifth smaller than gzip does. `lc` and `pb` suit unaligned code.
async function compress(file) {
  const xz = join(await condaEnvironment('xz', ['xz=5.8']), 'bin', 'xz');
  const method = '--lzma2=preset=9e,dict=1MiB,lc=4,pb=0';
  return execFileSync(xz, [method, '--check=crc32', '--threads=1', '--stdout', file]);
}

export async function embedModule(buildFolder, name) {
  const wasm = await compress(join(buildFolder, `${name}.wasm`));
  const glue = readFileSync(join(buildFolder, `${name}.js`), 'utf8');
  const source = [
    // What follows is the glue's CommonJS and AMD export.
    glue.slice(0, glue.lastIndexOf('if (typeof exports')),
    `export default { factory: Module, packed: '${wasm.toString('base64')}' };`,
  ];
  const { transform } = await import('esbuild');
  const { code } = await transform(source.join('\n'), {
    minify: true,
    format: 'esm',
    target: 'es2022',
  });
  mkdirSync(modulesFolder, { recursive: true });
  writeFileSync(join(modulesFolder, `${name}.js`), code);
}
