// A hit's flat fields as the record that they came from, with its lists of objects.
import type { Hit } from '../types/search.js';
import { define, nestFields } from './nest-fields.js';

type Entry = readonly [name: string, value: unknown];
type Path = readonly (string | number)[];

const isPosition = (step: string | number) => typeof step === 'number';
const nameOf = (path: Path) => path.filter((step) => !isPosition(step)).join('.');
const outerListOf = (path: Path) => nameOf(path.slice(0, path.findIndex(isPosition)));

/** Each value with its path. None if the network renamed the field, or dropped or split a value. */
function placed([name, value]: Entry, paths: Hit['paths'] = {}): [Path, unknown][] {
  const own = (Object.hasOwn(paths, name) ? paths[name] : undefined) ?? [];
  const values = [value].flat().filter((each) => each !== null);
  const fits = own.length === values.length && own.every((path) => nameOf(path) === name);
  return fits ? own.map((path, i) => [path, values[i]]) : [];
}

type Branch = Map<string | number, unknown>;

function put(root: Branch, path: Path, value: unknown): void {
  let branch = root;
  for (const step of path.slice(0, -1)) {
    if (!(branch.get(step) instanceof Map)) branch.set(step, new Map());
    branch = branch.get(step) as Branch;
  }
  branch.set(path.at(-1) ?? '', value);
}

/** A branch with positions becomes a list. An item that has none of the fields is left out. */
function plain(value: unknown): unknown {
  if (!(value instanceof Map)) return value;
  const members = [...(value as Branch)];
  if (members.every(([step]) => isPosition(step))) {
    return members.sort(([a], [b]) => Number(a) - Number(b)).map(([, item]) => plain(item));
  }
  const object = {};
  for (const [name, member] of members) define(object, String(name), plain(member));
  return object;
}

/** Nests the fields. A list of objects is put together only if all its values can be placed. */
export function recordOf(fields: readonly Entry[], paths: Hit['paths']): object {
  const places = new Map(fields.map((field) => [field[0], placed(field, paths)]));
  const flat = new Map(fields);
  const lists = new Set(
    [...places.values()].flatMap(([first]) => (first ? outerListOf(first[0]) : [])),
  );
  for (const list of lists) {
    const members = [...places].filter(([name]) => name.startsWith(`${list}.`));
    const isWhole = members.every(
      ([, values]) => values.length > 0 && values.every(([path]) => outerListOf(path) === list),
    );
    if (!isWhole || flat.has(list)) continue;
    const items: Branch = new Map();
    for (const [name, values] of members) {
      flat.delete(name);
      for (const [path, value] of values) put(items, path.slice(path.findIndex(isPosition)), value);
    }
    flat.set(list, plain(items));
  }
  return nestFields(flat);
}

/** These fields of the listed object in which `name` has this value. Undefined if it is in no list. */
export function holderOf(hit: Hit, name: string, value: string, fields: readonly Entry[]) {
  const own = placed([name, hit.fields[name]], hit.paths);
  const [path] = own.find(([, each]) => String(each) === value) ?? [];
  if (!path) return undefined;
  const lastName = path.findLastIndex((step) => !isPosition(step));
  const holder = path.slice(0, path.slice(0, lastName).findLastIndex(isPosition) + 1);
  const members: Branch = new Map();
  for (const [other, each] of fields.flatMap((field) => placed(field, hit.paths))) {
    if (holder.every((step, i) => other[i] === step))
      put(members, other.slice(holder.length), each);
  }
  return members.size > 0 ? plain(members) : {};
}
