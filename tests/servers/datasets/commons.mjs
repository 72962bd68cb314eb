// Synthetic subjects of a data commons, in the types that Guppy serves.
import { createRandom } from '../../support/random.mjs';
import { mappingsOf } from './mappings.mjs';

const mappings = mappingsOf({
  subject_id: 'keyword',
  project: 'keyword',
  sex: 'keyword',
  stage: 'keyword',
  drugs: 'keyword',
  age: 'integer',
  bmi: 'double',
  doses: 'long',
  notes: 'text',
  visits: 'nested',
  'visits.site': 'keyword',
  'visits.day': 'integer',
});

export const lists = ['drugs', 'doses', 'visits'];

export function commons(nodeId, seed, size = 120) {
  const { next, int, pick, maybe, list } = createRandom(seed);
  const records = Array.from({ length: size }, (_, i) => ({
    subject_id: `s${String(i).padStart(3, '0')}`,
    project: i % 40 === 0 ? '/tiny' : pick(['/open', '/open', '/closed']),
    sex: maybe(0.9, () => pick(['Female', 'Male'])),
    // Two of these are words that a Guppy may use for a missing value.
    stage: maybe(0.85, () => pick(['I', 'I', 'I', 'II', 'II', 'III', 'no data', 'Unknown'])),
    drugs: [...new Set(list(0, 2, () => pick(['a', 'b', 'c'])))],
    age: maybe(0.9, () => int(-1, 50) + int(0, 40)),
    bmi: maybe(0.8, () => 16 + 25 * next() * next()),
    doses: list(0, 3, () => int(1, 30)),
    notes: 'left lung',
    visits: list(0, 2, () => ({ site: pick(['A', 'B']), day: maybe(0.9, () => int(0, 9)) })),
  }));
  return {
    nodeId,
    name: nodeId,
    mappings,
    shards: 2,
    records: JSON.parse(JSON.stringify(records)),
  };
}
