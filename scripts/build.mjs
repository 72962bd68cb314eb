// Builds dist/: compiles the WebAssembly modules, embeds them and bundles the package.
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { bundle } from './lib/bundle.mjs';
import { bundleCommand } from './lib/command.mjs';
import { embedModule } from './lib/embed.mjs';
import { npmPackages } from './lib/install.mjs';
import { compile } from './lib/toolchain.mjs';

await npmPackages();
const folder = await compile('wasm');
for (const file of readdirSync(folder).filter((name) => name.endsWith('.wasm'))) {
  await embedModule(folder, basename(file, '.wasm'));
}

await bundle();
await bundleCommand();
