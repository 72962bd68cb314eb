// The licences of what a bundle holds, which ask that they travel with it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

/** `metafile` is esbuild's, with paths that start from `folder`. */
export function licencesOf({ inputs }, folder) {
  const inPackage = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
  const packages = new Set(Object.keys(inputs).flatMap((path) => inPackage.exec(path)?.[0] ?? []));
  const texts = [root, ...[...packages].map((path) => join(folder, path))].flatMap((home) => {
    const read = (name) => readFileSync(join(home, name), 'utf8');
    const names = ['LICENSE', 'LICENSE.md', 'LICENSE-MIT.txt', 'license'];
    const file = names.find((name) => existsSync(join(home, name)));
    return file ? `# ${JSON.parse(read('package.json')).name}\n\n${read(file)}` : [];
  });
  return texts.join('\n');
}
