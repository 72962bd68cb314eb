// Wraps an Emscripten module, wasm included, as one ES module. No bundler, server or runtime then
// has a .wasm file to locate. The wasm is gzipped first, so base64 costs little on the wire.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { condaEnvironment } from './install.mjs';
import { root } from './shell.mjs';

export const modulesFolder = join(root, 'build', 'modules');

// Level 11 is Zopfli, whose gzip is 5% smaller than zlib's.
async function gzip(file) {
  const pigz = join(await condaEnvironment('pigz', ['pigz=2.8']), 'bin', 'pigz');
  return execFileSync(pigz, ['-11', '--no-name', '--blocksize', '4096', '--stdout', file]);
}

export async function embedModule(buildFolder, name) {
  const wasm = await gzip(join(buildFolder, `${name}.wasm`));
  const glue = readFileSync(join(buildFolder, `${name}.js`), 'utf8');
  const source = [
    // What follows is the glue's CommonJS and AMD export.
    glue.slice(0, glue.lastIndexOf('if (typeof exports')),
    `export default { factory: Module, packed: '${wasm.toString('base64')}' };`,
  ];
  mkdirSync(modulesFolder, { recursive: true });
  writeFileSync(join(modulesFolder, `${name}.js`), source.join('\n'));
}
