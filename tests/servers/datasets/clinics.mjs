// Four synthetic sites that store the same facts in their own ways. Each record is drawn together
// with its converted form, so the direct count shares no matching or conversion with the engine.
import { mappingsOf } from './mappings.mjs';
import { createRandom } from '../../support/random.mjs';

const bands = [
  { key: 'Child', to: 18 },
  { key: 'Adult', from: 18, to: 64 },
  { key: '64 to 89', from: 64, to: 90 },
];

export const dictionary = {
  sex: {
    type: 'keyword',
    label: 'Sex',
    group: 'Donor',
    values: ['Male', 'Female', 'Não binário'],
    missing: ['[Not Available]', ''],
  },
  age: { type: 'number', unit: 'year', range: [0, 120], missing: [999, -1] },
  age_group: { type: 'keyword', source: 'age', bands },
  stage: { type: 'keyword', values: ['IA', 'IB', 'II*', 'III'] },
  stage_group: { type: 'keyword', values: ['Late', 'Early'] },
  temperature: { type: 'number', unit: '°C' },
  drugs: { type: 'keyword', values: ['Aspirin', 'Cisplatin'], missing: ['None known'] },
  'samples.analyte': { type: 'keyword', values: ['DNA', 'RNA'], missing: ['n/a'] },
  smoker: { type: 'boolean' },
  seen: { type: 'date', missing: ['1900-01-01'] },
};

const networkMappings = mappingsOf({
  samples: 'nested',
  ...Object.fromEntries(
    Object.entries(dictionary).map(([name, { type }]) => [name, type.replace('number', 'double')]),
  ),
});

const groups = { IA: 'Early', IB: 'Early', 'II*': 'Early', III: 'Late' };
const yesNo = { Y: true, N: false, '?': null };
// Multiples of four years are whole numbers of days, so many ages lie exactly on a bound.
export const years = [0, 4, 16, 17.5, 18, 20, 40, 63.75, 64, 68, 88, 90, 92];

const sites = {
  Lyon: {
    types: { sexe: 'keyword', age_days: 'integer', temp: 'float', smoker: 'keyword' },
    fieldMap: {
      sex: 'sexe',
      age: { field: 'age_days', unit: 'days' },
      temperature: { field: 'temp', scale: 5 / 9, offset: -160 / 9 },
    },
    valueMap: { sex: { F: 'female', H: 'Male', '?': null }, smoker: yesNo },
    draw({ pick, int }, respell) {
      const [code, sex] = pick([['F', 'Female'], ['H', 'Male'], ['Male', 'Male'], ['?']]);
      const days = Math.max(0, Math.round(pick(years) * 365.25) + pick([0, 0, 1, -1]));
      const temp = int(970, 990) / 10;
      const smoker = pick(Object.keys(yesNo));
      return [
        { sexe: respell(code), age_days: days, temp, smoker: respell(smoker) },
        { sex, age: days / 365.25, temperature: temp * (5 / 9) + -160 / 9, smoker: yesNo[smoker] },
      ];
    },
  },
  Bonn: {
    types: { sex: 'integer', born: 'integer', temperature: 'double', smoker: 'boolean' },
    fieldMap: { age: { field: 'born', scale: -1, offset: 2020 } },
    valueMap: { sex: { 1: 'Male', 2: 'Female', 9: null } },
    draw({ pick, int, chance }) {
      const [code, sex] = pick([[1, 'Male'], [2, 'Female'], [9]]);
      const born = 2020 - Math.floor(pick(years));
      const shared = { temperature: int(360, 372) / 10, smoker: chance(0.5) };
      return [
        { sex: code, born, ...shared },
        { sex, age: 2020 - born, ...shared },
      ];
    },
  },
  Oslo: {
    // Its text is mapped dynamically, as words with a keyword beside them.
    isDynamic: true,
    types: { age: 'float', temp: 'float', smoker: 'boolean' },
    fieldMap: { temperature: { field: 'temp', scale: -0.1, offset: 40 } },
    draw({ pick, int, chance }, respell) {
      const sex = pick([...dictionary.sex.values, 'Intersex', '[Not Available]', '']);
      const [age, temp, smoker] = [pick(years), int(280, 400) / 10, chance(0.5)];
      const isValue = !dictionary.sex.missing.includes(sex);
      return [
        { sex: sex === 'Intersex' ? sex : respell(sex), age, temp, smoker },
        { sex: isValue ? sex : undefined, age, temperature: temp * -0.1 + 40, smoker },
      ];
    },
  },
  Porto: {
    types: {},
    fieldMap: { age: { field: 'meses', unit: 'month' } },
    valueMap: { smoker: yesNo },
    draw({ pick }, respell) {
      const sex = pick([...dictionary.sex.values, '[Not Available]']);
      const [months, smoker] = [pick(years) * 12 + pick([0, 0, 1]), pick(Object.keys(yesNo))];
      const isValue = sex !== '[Not Available]';
      return [
        { sex: respell(sex), meses: months, smoker },
        { sex: isValue ? sex : undefined, age: months / 12, smoker: yesNo[smoker] },
      ];
    },
  },
};

/** The fields that every site stores alike, but for spelling. */
function drawCommon({ pick, list, maybe, chance, int }, respell) {
  const stage = maybe(0.9, () => pick(dictionary.stage.values));
  const drugs = list(0, 3, () => pick(['Aspirin', 'Cisplatin', 'None known', 'Zinc']));
  const analytes = list(0, 2, () => maybe(0.8, () => pick(['DNA', 'RNA', 'n/a'])));
  const seen = chance(0.2) ? '1900-01-01' : `2024-0${int(1, 9)}-1${int(0, 9)}`;
  return [
    {
      figo: stage && respell(stage),
      drugs: drugs.map((drug) => (drug === 'Zinc' ? drug : respell(drug))),
      samples: analytes.map((analyte) => ({ analyte: analyte && respell(analyte) })),
      seen,
      private_note: 'not on offer',
    },
    {
      stage,
      stage_group: groups[stage],
      drugs: drugs.filter((drug) => drug !== 'None known'),
      samples: analytes.map((analyte) => ({ analyte: analyte === 'n/a' ? undefined : analyte })),
      seen: seen === '1900-01-01' ? undefined : seen,
    },
  ];
}

const bandOf = (age) =>
  bands.find(({ from = -Infinity, to = Infinity }) => age >= from && age < to)?.key;

function drawSite(nodeId, random) {
  const { types, isDynamic, fieldMap, valueMap, draw } = sites[nodeId];
  const { pick, chance } = random;
  const respell = (text) =>
    pick(['', '', ' ', '\t ']) +
    pick([text, text, text.toLowerCase(), text.toUpperCase()]) +
    pick(['', '', ' ', '\u00a0']);
  const pairs = Array.from({ length: 70 }, (_, i) => {
    const [[own, ownConverted], [common, commonConverted]] = [draw, drawCommon].map((each) =>
      each(random, respell),
    );
    const id = `r${String(i).padStart(2, '0')}`;
    if (chance(0.15)) {
      own[fieldMap.age?.field ?? 'age'] = pick([999, -1, undefined]);
      ownConverted.age = undefined;
    }
    const converted = { ...ownConverted, ...commonConverted, age_group: bandOf(ownConverted.age) };
    return JSON.parse(
      JSON.stringify([
        { id, ...own, ...common },
        { id, ...converted },
      ]),
    );
  });
  const texts = ['figo', 'drugs', 'samples.analyte', 'private_note'];
  const converted = { nodeId, records: pairs.map((pair) => pair[1]) };
  converted.mappings = structuredClone(networkMappings);
  if (nodeId === 'Porto') delete converted.mappings.properties.temperature;
  return {
    nodeId,
    records: pairs.map((pair) => pair[0]),
    mappings: mappingsOf({
      samples: 'nested',
      seen: 'date',
      ...(!isDynamic && Object.fromEntries(texts.map((name) => [name, 'keyword']))),
      ...types,
    }),
    maps: {
      fieldMap: { ...fieldMap, stage: 'figo', stage_group: 'figo' },
      valueMap: { ...valueMap, stage_group: groups },
    },
    converted,
  };
}

export function drawSites(seed) {
  const random = createRandom(seed);
  return Object.fromEntries(Object.keys(sites).map((nodeId) => [nodeId, drawSite(nodeId, random)]));
}
