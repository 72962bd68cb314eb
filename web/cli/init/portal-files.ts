// Puts the built portal into a folder. A list of digests tells its files from the operator's work.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fail } from '../failure.js';
import { isObject } from '../json-input.js';
import { listed } from '../output/words.js';
import { builtPortal, version } from '../package-files.js';

const listName = 'assets/portal-files.json';
const listFormat = 1;

/** Written once, and then the operator's to replace. */
const starterFiles = ['icon.svg'];

const isPortalFile = (name: string) => /^(index\.html|assets\/\w[\w.-]*)$/.test(name);

export const isPresent = (path: string): boolean => !!lstatSync(path, { throwIfNoEntry: false });

function digestOf(path: string): string | undefined {
  if (!isPresent(path)) return undefined;
  if (!lstatSync(path).isFile()) return 'not a file';
  return createHash('sha256').update(readFileSync(path)).digest('hex');
}

function shippedDigests(): Map<string, string | undefined> {
  const assets = readdirSync(join(builtPortal, 'assets')).map((name) => `assets/${name}`);
  return new Map(
    ['index.html', ...assets].map((name) => [name, digestOf(join(builtPortal, name))]),
  );
}

function recordedDigests(folder: string): Map<string, unknown> {
  const path = join(folder, listName);
  if (!existsSync(path)) return new Map();
  let list: unknown;
  try {
    list = JSON.parse(readFileSync(path, 'utf8'));
  } catch {
    list = undefined;
  }
  if (!isObject(list) || list.format !== listFormat || !isObject(list.files)) {
    fail(`${path} is damaged, or from a later version. Move index.html and assets/ away first.`);
  }
  return new Map(Object.entries(list.files).filter(([name]) => isPortalFile(name)));
}

export interface PortalPlan {
  write: string[];
  remove: string[];
  /** Edited by the operator, and unchanged in this version. */
  keep: string[];
}

/** Fails, before anything is written, if the portal cannot go there without a loss. */
export function planPortal(folder: string, mayReplace: boolean): PortalPlan {
  const shipped = shippedDigests();
  const recorded = recordedDigests(folder);
  const plan: PortalPlan = { write: [], remove: [], keep: [] };
  const inTheWay: string[] = [];

  for (const name of new Set([...shipped.keys(), ...recorded.keys()])) {
    const present = digestOf(join(folder, name));
    const wanted = shipped.get(name);
    if (present === wanted) continue;
    if (present === undefined) plan.write.push(name);
    else if (present === recorded.get(name)) {
      if (!mayReplace) fail(`${folder} holds another version's portal. Renew it with --update.`);
      plan[wanted ? 'write' : 'remove'].push(name);
    } else if (wanted === recorded.get(name)) plan.keep.push(name);
    else if (wanted) inTheWay.push(name);
  }
  if (inTheWay.length > 0) {
    fail(
      `The portal would overwrite ${listed(inTheWay)} in ${folder}, which may be your work. ` +
        'Nothing was changed. Move what is in the way, run this again, and carry your edits over.',
    );
  }
  const starters = starterFiles.filter((name) => !isPresent(join(folder, name)));
  return { ...plan, write: [...plan.write, ...starters] };
}

export function writePortal(folder: string, { write, remove }: PortalPlan): void {
  function replace(name: string, content: string | Buffer) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    // Writing in place would go through a link.
    rmSync(path, { force: true });
    writeFileSync(path, content, { flag: 'wx' });
  }
  for (const name of write) replace(name, readFileSync(join(builtPortal, name)));
  for (const name of remove) rmSync(join(folder, name));
  const list = { format: listFormat, version, files: Object.fromEntries(shippedDigests()) };
  replace(listName, `${JSON.stringify(list, null, 2)}\n`);
}
