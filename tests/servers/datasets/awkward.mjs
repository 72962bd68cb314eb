// Seeded records that hold every shape and disagreement a merge could get wrong.
import { createRandom } from '../../support/random.mjs';
import { mappingsOf } from './mappings.mjs';

export const oddKeys = [
  ...['', ' ', 'say "hi"', "it's", 'line\nbreak', 'back\\slash', 'trailing\\', 'a,b', 'a|b (c)'],
  ...['[x]+?', '<1-5>', '#@&~', '*', '0', 'null', 'Case', 'case', '__proto__', 'constructor'],
  // U+FF5E sorts before the astral keys in UTF-8, and after them in UTF-16.
  ...['Montréal', '東京', '\uff5e', '🧬', '𝒳 ray'],
  ...['HLA-A*02:01', 'HLA-A.02:01', 'HLA-AX02:01', 'two*stars*', 'set_id:x', 'a__missing__b'],
];

const commonFields = {
  id: 'keyword',
  status: 'keyword',
  tags: 'keyword',
  odd: 'keyword',
  odd_list: 'keyword',
  gene: 'keyword',
  barcode: 'keyword',
  is_public: 'boolean',
  description: 'text',
  age: 'integer',
  size: 'long',
  purity: 'float',
  balance: 'double',
  readings: 'integer',
  created: 'date',
  updated: { type: 'date', format: 'yyyy-MM-dd HH:mm:ss.SSSSSS' },
  born: { type: 'date', format: 'yyyy-MM-dd' },
  visits: 'date',
  'donor.country': 'keyword',
  samples: 'nested',
  'samples.type': 'keyword',
  'samples.tissue': 'keyword',
  'samples.weight': 'integer',
};

const day = 86_400_000;
const genders = ['Female', 'Male', 'Other'];
const notes = ['urgent', 'routine', 'review'];
const words = ['tumour', 'normal', 'blood', 'frozen', 'aligned', 'reads', 'panel', 'exome'];

function commonValues(random, nodeNumber) {
  const { int, pick, maybe, list, skewed } = random;
  // Midnights and last milliseconds of a day are where date bounds go wrong.
  const instant = () => {
    const time = pick([0, day - 1, int(0, day - 1), int(0, day - 1)]);
    return new Date(Date.UTC(2023, 10, 1) + int(0, 150) * day + time).toISOString();
  };
  const sample = () => ({
    type: maybe(0.85, () => pick(['DNA', 'RNA', 'Protein'])),
    tissue: maybe(0.9, () => pick(['blood', 'liver', 'lung', 'skin'])),
    weight: maybe(0.85, () => int(0, 40)),
  });
  return {
    status: maybe(0.9, () => pick(['active', 'archived', 'draft', 'withdrawn'])),
    tags: maybe(0.9, () => list(0, 4, () => pick(['red', 'green', 'blue', 'cyan', 'grey']))),
    odd: maybe(0.95, () => pick(oddKeys)),
    odd_list: list(0, 3, () => pick(oddKeys)),
    // Half the records follow the node's own ranking, so no node's head is the network's.
    gene: maybe(0.95, () => `GENE${skewed(150) + pick([0, 7 * nodeNumber])}`),
    barcode: `BC${int(100, 299)}`,
    is_public: maybe(0.85, () => random.chance(0.6)),
    description: maybe(0.9, () => list(2, 5, () => pick(words)).join(' ')),
    age: maybe(0.9, () => pick([0, int(0, 60), int(0, 60), int(0, 60)])),
    size: maybe(0.9, () => pick([0, int(1, 5000), int(2 ** 31, 9e9), -int(2 ** 31, 5e9)])),
    purity: maybe(0.9, () => int(0, 100) / 100),
    // The nodes' spans leave gaps for a merged histogram to fill.
    balance: maybe(0.9, () => int(-400, 400) / 8 + (nodeNumber - 1) * 200),
    readings: maybe(0.9, () => list(0, 4, () => int(-20, 20))),
    created: maybe(0.9, instant),
    updated: maybe(0.9, () => instant().replace('T', ' ').replace('Z', '000')),
    born: maybe(0.9, () => new Date(int(-3000, 3000) * day).toISOString().slice(0, 10)),
    visits: maybe(0.9, () => list(0, 3, instant)),
    donor: { country: maybe(0.9, () => pick(['Canada', "Côte d'Ivoire", 'Japan', 'Peru'])) },
    samples: maybe(0.9, () => list(0, 3, sample)),
  };
}

// Where the nodes disagree: `own` gives each field's type and a way to draw its value.
const nodes = [
  {
    nodeId: 'alpha',
    name: 'Alpha',
    count: 400,
    shards: 3,
    own: {
      'donor.gender': ['keyword', ({ pick }) => pick(genders)],
      consented: ['boolean', ({ chance }) => chance(0.7)],
      stage: ['keyword', ({ pick }) => pick(['1', '2', '3', 'IV'])],
      note: ['keyword', ({ pick }) => pick(notes)],
      assays: ['keyword', ({ list, pick }) => list(0, 2, () => pick(['Genome', 'Exome']))],
      alpha_only: ['keyword', ({ pick }) => pick(['x', 'y', 'z'])],
      depth: ['integer', ({ int }) => int(0, 100)],
    },
  },
  {
    nodeId: 'beta',
    name: 'Beta',
    count: 300,
    production: true,
    fieldMap: { 'donor.gender': 'donor_sex' },
    valueMap: {
      'donor.gender': { F: 'Female', M: 'Male' },
      // Two values of one record can fall into one bucket.
      assays: { WGS: 'Genome', wgs: 'Genome', WXS: 'Exome' },
    },
    own: {
      donor_sex: ['keyword', ({ pick }) => pick(['F', 'M', 'F', 'M', 'U'])],
      consented: ['keyword', ({ pick }) => pick(['true', 'false', '1'])],
      stage: ['integer', ({ int }) => int(0, 4)],
      note: ['keyword', ({ pick }) => pick(notes)],
      assays: ['keyword', ({ list, pick }) => list(0, 3, () => pick(['WGS', 'wgs', 'WXS']))],
      depth: ['double', ({ int }) => int(0, 600) / 4],
    },
  },
  {
    nodeId: 'gamma',
    name: 'Gamma',
    count: 200,
    version: '3.0.4',
    own: {
      'donor.gender': ['keyword', ({ pick }) => pick(genders)],
      consented: ['boolean', ({ chance }) => chance(0.4)],
      stage: ['keyword', ({ pick }) => pick(['1', '2', 'IV'])],
      note: ['text', ({ pick }) => pick(notes)],
      assays: ['keyword', ({ list, pick }) => list(0, 2, () => pick(['Genome', 'Panel']))],
    },
  },
];

function buildNode({ count, own, ...node }, nodeNumber, random) {
  const records = Array.from({ length: count }, (_, i) => {
    const record = { id: `${node.nodeId}-${i}`, ...commonValues(random, nodeNumber) };
    for (const [field, [, draw]] of Object.entries(own)) {
      const [first, second] = field.split('.');
      const parent = second ? record[first] : record;
      parent[second ?? first] = random.maybe(0.9, () => draw(random));
    }
    return record;
  });
  const types = Object.entries(own).map(([field, [type]]) => [field, type]);
  return {
    ...node,
    mappings: mappingsOf({ ...commonFields, ...Object.fromEntries(types) }),
    // The round trip drops undefined values, as indexing does.
    records: JSON.parse(JSON.stringify(records)),
  };
}

export function awkward(seed = 1) {
  const random = createRandom(seed);
  return {
    name: 'awkward',
    documentType: 'file',
    nodes: nodes.map((node, i) => buildNode(node, i, random)),
  };
}
