// Synthetic donors and their specimens, in the three shapes in which sites hold them.
import { createRandom } from '../../support/random.mjs';
import { mappingsOf } from './mappings.mjs';

const donorTypes = {
  code: 'keyword',
  sex: 'keyword',
  stage: 'keyword',
  age: 'integer',
  bmi: 'double',
};
const specimenTypes = { tissue: 'keyword', assays: 'keyword', purity: 'float', taken: 'date' };
const prefixed = (prefix, object) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [`${prefix}.${name}`, value]));
const namesUnder = (prefix, types) =>
  Object.fromEntries(
    Object.keys(types).map((name) => [name === 'code' ? 'donor_id' : name, `${prefix}.${name}`]),
  );

export function drawDonors(seed, count) {
  const { next, int, pick, maybe, list } = createRandom(seed);
  return Array.from({ length: count }, (_, i) => ({
    donor: {
      code: `secret-${i}`,
      sex: maybe(0.9, () => pick(['Female', 'Male'])),
      stage: maybe(0.85, () => pick(['I', 'I', 'II', 'II', 'III', 'IV'])),
      age: maybe(0.9, () => int(30, 60) + int(0, 25)),
      bmi: maybe(0.8, () => 16 + 25 * next() * next()),
    },
    specimens: list(1, 3, () => ({
      tissue: maybe(0.95, () => pick(['Tumour', 'Tumour', 'Normal', 'Blood'])),
      assays: [...new Set(list(0, 2, () => pick(['WGS', 'RNA', 'Panel'])))],
      purity: maybe(0.8, () => int(1, 20) / 20),
      taken: maybe(0.9, () => new Date(Date.UTC(2020, 0, int(1, 40))).toISOString()),
    })),
  }));
}

const bySpecimen = (donors, shape) =>
  donors.flatMap(({ donor, specimens }) =>
    specimens.map((specimen) => ({ ...specimen, ...shape(donor) })),
  );

const nestedDonors = {
  mappings: mappingsOf({ ...specimenTypes, donors: 'nested', ...prefixed('donors', donorTypes) }),
  fieldMap: namesUnder('donors', donorTypes),
};

/** Each gives a node without its id. */
export const shapes = {
  /** A record for each specimen, with its donor's fields beside its own. */
  flat: (donors) => ({
    records: bySpecimen(donors, (donor) => ({ donor })),
    mappings: mappingsOf({ ...specimenTypes, ...prefixed('donor', donorTypes) }),
    fieldMap: namesUnder('donor', donorTypes),
  }),
  /** The same, with the donor in a nested list of one. */
  nested: (donors) => ({
    records: bySpecimen(donors, (donor) => ({ donors: [donor] })),
    ...nestedDonors,
  }),
  /** Every third record also holds the next one's donor. */
  pooled(donors) {
    const { records } = shapes.nested(donors);
    const pool = (record, i) => {
      const [other] = records[i + 7]?.donors ?? [];
      return i % 3 === 0 && other ? { ...record, donors: [...record.donors, other] } : record;
    };
    return { records: records.map(pool), ...nestedDonors };
  },
  /** A record for each donor, with no id, and with its specimens nested. */
  donors: (donors) => ({
    documents: 'donor',
    records: donors.map(({ donor, specimens }) => ({ ...donor, code: undefined, specimens })),
    mappings: mappingsOf({
      ...Object.fromEntries(Object.entries(donorTypes).slice(1)),
      specimens: 'nested',
      ...prefixed('specimens', specimenTypes),
    }),
    fieldMap: namesUnder('specimens', specimenTypes),
  }),
};

export const entities = { donor: { id: 'donor_id' } };
