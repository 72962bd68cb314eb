// Wraps an Emscripten module, wasm included, as one ES module. No bundler, server or runtime then
// has a .wasm file to locate. The wasm is gzipped first, so base64 costs little on the wire.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { root } from './shell.mjs';

export const modulesFolder = join(root, 'build', 'modules');

export function embedModule(buildFolder, name) {
  const wasm = gzipSync(readFileSync(join(buildFolder, `${name}.wasm`)), { level: 9, memLevel: 9 });
  const glue = readFileSync(join(buildFolder, `${name}.js`), 'utf8');
  const source = [
    // What follows is the glue's CommonJS and AMD export.
    glue.slice(0, glue.lastIndexOf('if (typeof exports')),
    `export default { factory: Module, packed: '${wasm.toString('base64')}' };`,
  ];
  mkdirSync(modulesFolder, { recursive: true });
  writeFileSync(join(modulesFolder, `${name}.js`), source.join('\n'));
}
