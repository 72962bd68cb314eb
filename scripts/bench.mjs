// Builds, then runs each benchmark in tests/bench, or those that are named.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { basename, join } from 'node:path';
import { root, run, stop } from './lib/shell.mjs';

const folder = join(root, 'tests/bench');
const known = readdirSync(folder)
  .filter((file) => file.endsWith('.mjs') && file !== 'harness.mjs')
  .map((file) => basename(file, '.mjs'));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known;
for (const name of chosen) {
  if (!known.includes(name)) stop(`there is no benchmark "${name}": use ${known.join(', ')}.`);
}

await run(process.execPath, ['scripts/build.mjs']);
console.log(`${cpus()[0].model}, ${availableParallelism()} cores, Node ${process.versions.node}`);
for (const name of chosen) {
  await run(process.execPath, [join(folder, `${name}.mjs`)], { stdio: ['ignore', 1, 2] });
}
