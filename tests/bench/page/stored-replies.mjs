// Seeded Arranger replies, for timing the client alone.
import { createRandom } from '../../support/random.mjs';

const words = [
  'Homo sapiens',
  'Protéome',
  'carcinoma',
  'lung',
  '肺腺癌',
  'Βήτα',
  'stage',
  'RNA-Seq',
];

const keyStyles = {
  // One key in eight is not ASCII.
  names: (i) => (i % 2 ? `GENE${i}` : `${words[(i >> 1) % 8].slice(0, i % 16 < 12 ? 12 : 3)} ${i}`),
  uuids(i) {
    const { int } = createRandom(i);
    const hex = (digits) => Array.from({ length: digits }, () => int(0, 15).toString(16)).join('');
    return [8, 4, 4, 4, 12].map(hex).join('-');
  },
  urls: (i) => `https://purl.example.org/ontology/terms/HP_${String(i).padStart(7, '0')}`,
};

export const sumOf = (buckets) => buckets.reduce((sum, { doc_count }) => sum + doc_count, 0);

/**
 * Each node lists `keys` values of each field, out of twice as many, with skewed counts. Every list
 * adds up to its node's total, or the engine would ask the node again and find it inconsistent.
 */
export function storedReplies({ nodes, fields, keys, style = 'names', seed = 1 }) {
  const { next } = createRandom(seed);
  const pool = Array.from({ length: 2 * keys }, (_, i) => keyStyles[style](i));
  const names = Array.from({ length: fields }, (_, i) => `field_${i}`);
  function buckets() {
    const chosen = Array.from({ length: keys }, (_, i) => 2 * i + (next() < 0.5 ? 1 : 0));
    return chosen
      .map((i) => ({ key: pool[i], doc_count: 1 + Math.floor((next() * 20 * keys) / (i + 1)) }))
      .sort((a, b) => b.doc_count - a.doc_count);
  }
  const replies = Array.from({ length: nodes }, () => {
    const lists = names.map(buckets);
    const total = Math.max(...lists.map(sumOf));
    for (const list of lists) list[0].doc_count += total - sumOf(list);
    const aggregations = Object.fromEntries(names.map((name, i) => [name, { buckets: lists[i] }]));
    const reply = { data: { file: { hits: { total }, aggregations } } };
    return new TextEncoder().encode(JSON.stringify(reply));
  });
  return { names, replies };
}

export const networkOf = (urls, names) => ({
  remoteNodes: urls.map((graphqlUrl, i) => ({
    displayName: `node ${String(i).padStart(4, '0')}`,
    documentType: 'file',
    graphqlUrl,
    fields: Object.fromEntries(names.map((name) => [name, 'keyword'])),
  })),
});
