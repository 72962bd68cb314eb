// The part of the local index's benchmark that runs in the page.
import { createRandom } from '../../support/random.mjs';
import { timed } from './timing.mjs';

const facetSizes = {
  inStock: 2,
  size: 5,
  rating: 5,
  colour: 12,
  category: 20,
  country: 30,
  material: 40,
  tags: 50,
  city: 100,
  brand: 200,
};
const facets = Object.keys(facetSizes);

let rowsJson;

/** Parsed from JSON, as a page would get them. Values are skewed, and tags come in threes. */
function makeRows(count) {
  const { skewed } = createRandom(1);
  const value = (facet) => `${facet} ${skewed(facetSizes[facet])}`;
  rowsJson ??= JSON.stringify(
    Array.from({ length: count }, (_, i) => {
      const row = { id: i + 1 };
      for (const facet of facets) row[facet] = value(facet);
      row.tags = [...new Set([row.tags, value('tags'), value('tags')])];
      return row;
    }),
  );
  return JSON.parse(rowsJson);
}

/** One to three facets, each with one or two values ticked. */
function makeSelections(count) {
  const { pick, list, skewed } = createRandom(2);
  const ticked = (facet) => [
    facet,
    [...new Set(list(1, 2, () => `${facet} ${skewed(facetSizes[facet])}`))],
  ];
  return list(count, count, () => Object.fromEntries(list(1, 3, () => ticked(pick(facets)))));
}

// Each loads rows, and connects to give a function from a selection to its total and buckets.
const contenders = {
  async crosstally() {
    const { createFederation } = await import('/dist/index.js');
    const { createLocalIndex } = await import('/dist/local.js');
    return {
      async load(source, domain) {
        const index = await createLocalIndex({ domain });
        await index.load(source);
        return index;
      },
      async connect(local) {
        const federation = await createFederation({
          network: { remoteNodes: [] },
          local,
          cache: false,
        });
        return async (selection) => {
          const content = Object.entries(selection).map(([fieldName, value]) => ({
            op: 'in',
            content: { fieldName, value },
          }));
          return federation.query({ filters: { op: 'and', content }, aggregations: facets });
        };
      },
    };
  },

  async itemsjs() {
    await import('../node_modules/itemsjs/dist/index.umd.js');
    const aggregations = Object.fromEntries(
      facets.map((facet) => [facet, { size: 1000, conjunction: false }]),
    );
    return {
      // Its text index is left out, as ours is not built until a search needs it.
      load: (rows) => globalThis.itemsjs(rows, { aggregations, native_search_enabled: false }),
      connect: (engine) => (filters) => {
        const { pagination, data } = engine.search({ filters, per_page: 0 });
        return { total: pagination.total, aggregations: data.aggregations };
      },
    };
  },
};

let contender;
let engine;
let query;
const memories = [];

/** Also starts to note the memory of WebAssembly instances, which the heap's size leaves out. */
export async function prepare(name) {
  const { instantiate } = WebAssembly;
  WebAssembly.instantiate = async (...args) => {
    const made = await instantiate(...args);
    const exported = Object.values((made.instance ?? made).exports);
    memories.push(new WeakRef(exported.find((value) => value instanceof WebAssembly.Memory)));
    return made;
  };
  contender = await contenders[name]();
}

export const forgetRows = () => void (rowsJson = undefined);

export const wasmBytes = () =>
  memories.reduce((sum, memory) => sum + (memory.deref()?.buffer.byteLength ?? 0), 0);

/** The rows are let go of, so what stays in memory is what the contender keeps. */
export async function timeLoad(count) {
  engine?.close?.();
  engine = undefined;
  const rows = makeRows(count);
  globalThis.gc();
  const { ms, value } = await timed(() => contender.load(rows));
  engine = value;
  return { ms };
}

export async function timeQueries(count) {
  query ??= await contender.connect(engine);
  const selections = makeSelections(count);
  const { ms, value } = await timed(async () => {
    const answers = [];
    for (const selection of selections) answers.push(await query(selection));
    return answers;
  });
  const countsOf = ({ buckets }) =>
    buckets
      .filter((bucket) => bucket.doc_count > 0)
      .map(({ key, doc_count }) => `${key}: ${doc_count}`)
      .sort();
  const answers = value.map(({ total, aggregations }) => [
    total,
    ...facets.map((facet) => countsOf(aggregations[facet])),
  ]);
  return { ms: ms / count, answers };
}

/** Renames a company of 100 records, and one of a tenth of them all. */
export async function timeRenames(count) {
  const companyOf = (id) => (id < 100 ? 'small' : id % 10 === 0 ? 'large' : `c${id % 997}`);
  const rows = Array.from({ length: count }, (_, id) => ({ id, companyId: companyOf(id) }));
  const index = await contender.load(rows, {
    references: { company: { key: 'companyId', fields: ['name'] } },
  });
  let version = 0;
  async function rename(id, times) {
    const event = () => ({
      entity: 'company',
      id,
      version: ++version,
      op: 'upsert',
      data: { name: `Name ${version}` },
    });
    const { ms } = await timed(async () => {
      for (let i = 0; i < times; i++) await index.apply([event()]);
    });
    return ms / times;
  }
  await rename('small', 200);
  return { small: await rename('small', 200), large: await rename('large', 5) };
}
