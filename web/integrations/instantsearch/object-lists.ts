// A hit holds a list of objects as one list for each of their fields. An object of lists looks just
// the same, so only the page can say which attributes to put together again.
import { nestFields } from '../nest-fields.js';

type Entry = readonly [string, unknown];

/** Undefined unless the fields are lists of one length. Null marks an object that lacks the field. */
function objectsOf(members: Entry[]): object[] | undefined {
  const lists = members.map(([, list]) => list);
  if (!lists.every((list): list is unknown[] => Array.isArray(list))) return undefined;
  if (lists.some(({ length }) => length !== lists[0]?.length)) return undefined;
  return lists[0]?.map((_, i) =>
    nestFields(
      members
        .map(([name], member): Entry => [name, lists[member]?.[i]])
        .filter(([, value]) => value !== null),
    ),
  );
}

/** Nests the fields, and makes a list of objects of those under each of `objectLists`. */
export function nestWithLists(fields: Entry[], objectLists: readonly string[]): object {
  const flat = new Map(fields);
  for (const attribute of objectLists) {
    if (flat.has(attribute)) continue;
    const members = [...flat].filter(([name]) => name.startsWith(`${attribute}.`));
    const objects = objectsOf(
      members.map(([name, list]) => [name.slice(attribute.length + 1), list]),
    );
    if (!objects) continue;
    for (const [name] of members) flat.delete(name);
    flat.set(attribute, objects);
  }
  return nestFields(flat);
}
