// Filters, and seeded requests on the specimens dataset.
import { createRandom } from '../support/random.mjs';

export const is = (fieldName, ...value) => ({ op: 'in', content: { fieldName, value } });
export const has = (content) => ({ op: 'has', content });
export const and = (...content) => ({ op: 'and', content });
export const not = (...content) => ({ op: 'not', content });

export function randomRequests(own) {
  const { pick, chance, list, int } = createRandom(own);
  const clause = () =>
    pick([
      () => is('sex', pick(['Female', 'Male', '__missing__'])),
      () => is('tissue', pick(['Tumour', 'Normal', 'Blood'])),
      () => is('assays', pick(['RNA', 'WGS', '__missing__'])),
      () => ({ op: 'not-in', content: { fieldName: 'stage', value: [pick(['I', 'II'])] } }),
      () => ({ op: pick(['gte', 'lt']), content: { fieldName: 'age', value: int(45, 70) } }),
    ])();
  const plain = () =>
    chance(0.7) ? clause() : { op: pick(['and', 'or', 'not']), content: list(2, 2, clause) };
  const leaves = [
    ['sex', {}],
    ['assays', { top: 2 }],
    ['age', { stats: true, percentiles: [0, 33.3, 50, 100], byNode: true }],
    ['purity', { stats: true, percentiles: [50] }],
    ['age', { histogram: { interval: 20 } }],
  ];
  const outers = [
    ['stage', { top: 2 }],
    ['tissue', {}],
    ['age', { ranges: [{ to: 55 }, { from: 55 }] }],
    ['age', { histogram: { interval: 40 } }],
  ];
  return () => {
    const count = chance(0.75) ? 'donor' : undefined;
    const part = () => (count && chance(0.5) ? pick([has, (f) => not(has(f))])(plain()) : plain());
    const filters = { op: pick(['and', 'and', 'or']), content: list(0, 2, part) };
    // Each condition doubles the searches of every bucket.
    const isHeavy = JSON.stringify(filters).includes('"has"');
    const inner = Object.fromEntries([pick(isHeavy ? leaves.slice(0, 2) : leaves)]);
    const [name, options] = pick(outers);
    const aggregations = chance(0.5) ? inner : { [name]: { ...options, aggregations: inner } };
    return { count, filters, aggregations };
  };
}
