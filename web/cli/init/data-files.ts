// Gives each data file a place in the portal's folder.
import { constants, copyFileSync, mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { fail } from '../failure.js';
import { pathWithin } from '../paths.js';
import { isPresent } from './portal-files.js';

export interface Placement {
  from: string;
  /** Within the folder. */
  name: string;
  isThere: boolean;
}

const areEqual = (one: string, other: string) =>
  statSync(one).size === statSync(other, { throwIfNoEntry: false })?.size &&
  readFileSync(one).equals(readFileSync(other));

/** Never takes the name of another file. */
export function placeFiles(paths: string[], folder: string): Placement[] {
  const root = isPresent(folder) ? realpathSync(folder) : resolve(folder);
  const taken = new Set<string>();
  return paths.map((from, i) => {
    const twin = paths.slice(0, i).find((other) => areEqual(from, other));
    if (twin) fail(`${from} is the same as ${twin}, so its records would be counted twice.`);
    const inside = pathWithin(root, realpathSync(from));
    if (inside !== undefined) return { from, name: inside, isThere: true };

    for (let n = 1; ; n++) {
      // Hosts do not serve a name that starts with a dot.
      const name = join('data', (n > 1 ? `${n}-` : '') + basename(from).replace(/^\.+/, ''));
      const isThere = isPresent(join(root, name));
      if (taken.has(name.toLowerCase()) || (isThere && !areEqual(from, join(root, name)))) continue;
      taken.add(name.toLowerCase());
      return { from, name, isThere };
    }
  });
}

export const dataUrlOf = ({ name }: Placement): string =>
  name.split(sep).map(encodeURIComponent).join('/');

export function copyFiles(placements: Placement[], folder: string): void {
  for (const { from, name } of placements.filter(({ isThere }) => !isThere)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    copyFileSync(from, join(folder, name), constants.COPYFILE_EXCL);
  }
}
