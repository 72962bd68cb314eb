// Arranger's `top_hits`: one record from each bucket of a list.
import { dotted } from '../../filters/field-names.js';
import { MISSING, NOT_AVAILABLE } from '../../types/counts.js';
import type { Hit } from '../../types/search.js';
import { holderOf, recordOf } from '../record.js';
import type { Field } from './catalogue.js';

export interface TopHitsArguments {
  _source?: (string | null)[] | null;
}

/** The first hits among the list's records that are in one of these buckets. */
export type FindHits = (keys: string[], fields: string[] | null, first: number) => Promise<Hit[]>;

const mostKeysInSearch = 500;
const spareHits = 50;

/** As in a search engine's `_source`, a pattern is a field, a parent, or holds `*`. */
function fits(name: string, pattern: string): boolean {
  const [first = '', ...rest] = dotted(pattern).split('*');
  const last = rest.pop();
  if (last === undefined) return name === first || name.startsWith(`${first}.`);
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    at = at >= 0 && name.includes(part, at) ? name.indexOf(part, at) + part.length : -1;
  }
  return at >= 0 && name.slice(at).endsWith(last);
}

/** Null for a search's default fields. */
function fieldsIn({ _source }: TopHitsArguments, fields: Field[]): string[] | null {
  if (!_source?.length) return null;
  const patterns = _source.filter((name) => name !== null);
  return fields
    .filter(({ name, recordPath }) => recordPath && patterns.some((each) => fits(name, each)))
    .map(({ name }) => name);
}

/** One search serves many buckets. Those that it has no hit for are searched for again. */
async function firstHits(name: string, keys: string[], shown: string[] | null, find: FindHits) {
  const found = new Map<string, Hit | undefined>();
  const fields = shown && [...new Set([...shown, name])];
  const wanted = new Set(keys);
  while (wanted.size > 1) {
    const asked = [...wanted].slice(0, mostKeysInSearch);
    const first = 2 * asked.length + spareHits;
    const hits = await find(asked, fields, first);
    const before = wanted.size;
    for (const hit of hits) {
      for (const key of [hit.fields[name] ?? []].flat().map(String)) {
        if (asked.includes(key) && wanted.delete(key)) found.set(key, hit);
      }
    }
    if (hits.length === 0) for (const key of asked) wanted.delete(key);
    // A node may store a value otherwise than it lists it, as under a normalizer.
    if (wanted.size === before) break;
  }
  await Promise.all(
    [...wanted].map(async (key) => found.set(key, (await find([key], fields, 1))[0])),
  );
  return found;
}

/** The resolver for the buckets of one list, which has these keys. */
export function topHits({ name }: Field, fields: Field[], keys: string[], find: FindHits) {
  const values = keys.filter((key) => key !== MISSING && key !== NOT_AVAILABLE);
  const asked = new Map<string, Promise<Map<string, Hit | undefined>>>();
  return async (key: string, given: TopHitsArguments) => {
    if (key === MISSING || key === NOT_AVAILABLE) return null;
    const shown = fieldsIn(given, fields);
    const text = JSON.stringify(shown);
    const hits = asked.get(text) ?? firstHits(name, values, shown, find);
    asked.set(text, hits);
    const hit = (await hits).get(key);
    if (!hit) return {};
    const entries = Object.entries(hit.fields).filter(([field]) => !shown || shown.includes(field));
    // For a field in a list of objects, Arranger gives the object that holds the value.
    return holderOf(hit, name, key, entries) ?? recordOf(entries, hit.paths);
  };
}
