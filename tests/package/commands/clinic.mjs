// The synthetic clinical network of docs/walkthrough.md. Its donors are drawn at random, and each
// site then records them in its own way.
import writeExcelFile from 'write-excel-file/node';
import { loadIndex, mappingsOf, startArranger, startOpenSearch } from '../../servers/index.mjs';
import { createRandom } from '../../support/random.mjs';

const stages = ['I', 'II', 'III', 'IV'];
const random = createRandom(15);

const drawDonors = (site, count) =>
  Array.from({ length: count }, (_, i) => ({
    site,
    id: `${site[0]}${1000 + i}`,
    sex: random.maybe(0.95, () => random.pick(['Female', 'Male'])),
    // In quarters of a year, which are whole months. Some lie on the boundary of a decade.
    age: random.int(30 * 4, 85 * 4) / 4,
    stage: random.maybe(0.9, () => random.pick(stages)),
    specimens: ['Lyon', 'Toronto'].includes(site) ? random.int(1, 3) : 1,
  }));

const lyon = drawDonors('Lyon', 60).map((donor) => {
  const days = Math.round(donor.age * 365.25);
  return { ...donor, days, age: days / 365.25 };
});
const toronto = drawDonors('Toronto', 80);
const oslo = drawDonors('Oslo', 50);
const porto = drawDonors('Porto', 40);

/** The truth, in the network's own terms. */
export const donors = [...lyon, ...toronto, ...oslo, ...porto];

const specimensOf = (list, describe) =>
  list.flatMap((donor) => Array.from({ length: donor.specimens }, () => describe(donor)));

const indices = {
  lyon: {
    mappings: mappingsOf({
      patient: 'nested',
      'patient.code': 'keyword',
      'patient.sexe': 'keyword',
      'patient.age_days': 'integer',
      'patient.stade': 'keyword',
    }),
    records: specimensOf(lyon, ({ id, sex, days, stage }) => ({
      patient: [
        {
          code: id,
          sexe: { Female: 'F', Male: 'H' }[sex] ?? '?',
          age_days: days,
          stade: stage && String(stages.indexOf(stage) + 1),
        },
      ],
    })),
  },
  toronto: {
    mappings: mappingsOf({
      donor: 'nested',
      'donor.submitter_id': 'keyword',
      'donor.sex': 'keyword',
      'donor.age': 'double',
      'donor.stage': 'keyword',
    }),
    records: specimensOf(toronto, ({ id, sex, age, stage }) => ({
      donor: [{ submitter_id: id, sex, age, stage }],
    })),
  },
  // No mappings: OpenSearch makes each string a text field with a keyword twin.
  oslo: {
    records: oslo.map(({ id, sex, age, stage }) => ({
      DonorId: id,
      Sex: sex?.toLowerCase(),
      Age: age * 12,
      Stage: stage,
    })),
  },
};

export function portoWorkbook() {
  const rows = porto.map(({ id, sex, age, stage }) => [
    id,
    { Female: 'Feminino', Male: 'Masculino' }[sex] ?? null,
    age,
    stage ?? '[Not Available]',
  ]);
  return writeExcelFile([['Donor ID', 'sex', 'age', 'stage'], ...rows]).toBuffer();
}

/** Resolves to the three servers' entries for network.json, and `stop`. */
export async function startClinic() {
  const opensearch = await startOpenSearch();
  const opensearchUrl = opensearch.url;
  const load = (site) => loadIndex(opensearchUrl, `clinic-${site}`, indices[site]);
  const serve = async (site, version) =>
    startArranger({ opensearchUrl, index: await load(site), documentType: 'specimen', version });
  const [first, second, index] = await Promise.all([
    serve('lyon', 'rc.1'),
    serve('toronto', '3.0.4'),
    load('oslo'),
  ]);
  const arranger = (displayName, { graphqlUrl, documentType }) => {
    return { displayName, graphqlUrl, documentType };
  };
  return {
    lyon: arranger('Lyon', first),
    toronto: arranger('Toronto', second),
    oslo: { displayName: 'Oslo', kind: 'opensearch', url: opensearchUrl, index },
    stop: () => Promise.all([first.stop(), second.stop()]).then(opensearch.stop),
  };
}
