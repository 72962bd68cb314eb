// Flat records that every kind can hold, full of ties and gaps. The nodes share their ids.
import { mappingsOf } from '../../servers/index.mjs';
import { compareUtf8 } from '../../support/network-view.mjs';
import { createRandom } from '../../support/random.mjs';

export const types = {
  colour: 'keyword',
  tags: 'keyword',
  tenant: 'keyword',
  'owner.name': 'keyword',
  open: 'boolean',
  pages: 'integer',
  size: 'long',
  price: 'double',
  created: 'date',
  body: 'text',
};

const words = ['river', 'riverside', 'stone', 'bridge', 'garden', 'market', 'tower', 'café'];
const colours = ['red', 'Red', 'green', 'blue', 'a*b', '__proto__', '\uff5e', '🧬', 'say "hi"'];

function record({ int, pick, maybe, list, chance }, i) {
  return {
    id: `r${i}`,
    colour: maybe(0.8, () => pick(colours)),
    tags: maybe(0.8, () => [...new Set(list(1, 3, () => pick(['w', 'x', 'y', 'z'])))]),
    tenant: pick(['ours', 'theirs']),
    owner: maybe(0.8, () => ({ name: pick(['Ada', 'Bo', 'Cy']) })),
    open: maybe(0.8, () => chance(0.5)),
    pages: maybe(0.8, () => int(-2, 5)),
    size: maybe(0.8, () => pick([0, 7, 2 ** 40, -(2 ** 33)])),
    price: maybe(0.8, () => int(-6, 12) / 4),
    created: maybe(0.8, () => new Date(int(-2, 6) * 1e11).toISOString()),
    body: maybe(0.9, () => `🌲 <b> & ${list(2, 5, () => pick(words)).join(' ')}`),
  };
}

export function catalogue(nodeIds, size = 30) {
  const nodes = nodeIds.map((nodeId, seed) => {
    const random = createRandom(seed + 1);
    const records = Array.from({ length: size + 7 * seed }, (_, i) => record(random, i));
    const mappings = mappingsOf({ id: 'keyword', ...types });
    return { nodeId, name: nodeId, mappings, records: JSON.parse(JSON.stringify(records)) };
  });
  return { name: 'catalogue', documentType: 'item', nodes };
}

export const valuesOf = (record, field) =>
  [field.split('.').reduce((parent, key) => parent?.[key], record) ?? []].flat();

export const wordsOf = (text = '') => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export const compareValues = (a, b) => (typeof a === 'string' ? compareUtf8(a, b) : a - b);

export const comparable = (field, value) => (types[field] === 'date' ? Date.parse(value) : value);

/** A list sorts by its lowest value, or descending by its highest. Null for no value. */
export function sortValue(record, field, descending) {
  const values = valuesOf(record, field).map((value) => comparable(field, value));
  return values.sort(compareValues).at(descending ? -1 : 0) ?? null;
}

/** Compares two lists of sort values, with null last in both directions. */
export function compareKeys(left, right, descending) {
  for (const [i, a] of left.entries()) {
    const b = right[i];
    if (a === b) continue;
    if (a === null || b === null) return a === null ? 1 : -1;
    return descending[i] ? compareValues(b, a) : compareValues(a, b);
  }
  return 0;
}

/** The oracle: `{ nodeId: records }` in the order of a search, each as "node/id". */
export function directOrder(matches, orderBy) {
  const descending = orderBy.map(({ direction }) => direction === 'DESC');
  const keys = Object.entries(matches).flatMap(([nodeId, records]) =>
    records.map((record) => [
      ...orderBy.map(({ field }, i) => sortValue(record, field, descending[i])),
      nodeId,
      record.id,
    ]),
  );
  return keys.sort((a, b) => compareKeys(a, b, descending)).map((key) => key.slice(-2).join('/'));
}
