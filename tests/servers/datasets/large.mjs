// Three seeded nodes of 60,000 records, for benchmarks.
import { createRandom } from '../../support/random.mjs';
import { mappingsOf } from './mappings.mjs';

const recordsPerNode = 60_000;

// Each ordinary facet, with its number of values.
const facets = {
  access: 2,
  sex: 3,
  vital_status: 3,
  stage: 5,
  platform: 6,
  strategy: 8,
  file_type: 10,
  data_category: 12,
  tissue: 20,
  country: 30,
  diagnosis: 40,
  study: 60,
};

function createRecord({ int, skewed, chance }, id) {
  const record = { id };
  for (const [facet, size] of Object.entries(facets)) {
    if (chance(0.97)) record[facet] = `${facet}_${skewed(size)}`;
  }
  // Both come to about 15,000 distinct values a node.
  record.gene = `GENE${skewed(52_000)}`;
  record.barcode = `BC${int(1, 15_300)}`;
  record.age = int(0, 99);
  return record;
}

const keywords = ['id', ...Object.keys(facets), 'gene', 'barcode'];
const mappings = mappingsOf({
  ...Object.fromEntries(keywords.map((name) => [name, 'keyword'])),
  age: 'integer',
});

/** One such node, of any size. */
export function largeNode(length) {
  const random = createRandom(1);
  const records = Array.from({ length }, (_, i) => createRecord(random, `r-${i}`));
  return { nodeId: `of-${length}`, facets: Object.keys(facets), mappings, records };
}

/** All nodes run one version with introspection on, so the hub asks the very same servers. */
export function large() {
  const random = createRandom(1);
  return {
    name: 'large',
    documentType: 'file',
    facets: Object.keys(facets),
    nodes: ['a', 'b', 'c'].map((nodeId) => ({
      nodeId,
      name: `Node ${nodeId.toUpperCase()}`,
      mappings,
      records: Array.from({ length: recordsPerNode }, (_, i) =>
        createRecord(random, `${nodeId}-${i}`),
      ),
    })),
  };
}
