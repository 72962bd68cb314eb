// Asks an index directly, as a federation would.
import { createLocalIndex } from '../../dist/local.js';

export const everything = { op: 'and', children: [] };

export function ask(index, probe) {
  const bytes = index.answer({ probes: [{ filter: everything, ...probe }] });
  return JSON.parse(Buffer.from(bytes)).answers[0];
}

const hitsDefaults = {
  sort: [],
  reverse: false,
  offset: 0,
  limit: 1e6,
  fields: [],
  highlight: false,
};
export const askHits = (index, probe) => ask(index, { measure: 'hits', ...hitsDefaults, ...probe });

/** Every record with all its fields, by id. */
export function recordsOf(index) {
  const { hits } = askHits(index, { fields: Object.keys(index.discover().fields) });
  return Object.fromEntries(hits.map(({ id, fields }) => [id, fields]));
}

export async function indexOf(source, domain, options) {
  const index = await createLocalIndex({ domain });
  await index.load(source, options);
  return index;
}

export function shuffled(items, random) {
  return items
    .map((item) => [random.next(), item])
    .sort(([a], [b]) => a - b)
    .map(([, item]) => item);
}

export const upsert = (entity, id, version, data) => ({ entity, id, version, op: 'upsert', data });
export const remove = (entity, id, version) => ({ entity, id, version, op: 'delete' });

export const invoices = {
  index: 'invoice',
  id: 'id',
  fields: { status: 'keyword', total: 'number', issued: 'date', paid: 'boolean', note: 'text' },
  references: {
    company: { key: 'companyId', fields: { name: 'keyword', staff: 'long' } },
    products: { key: 'productIds', entity: 'product', fields: ['label'] },
  },
};

/** Events of all three entities of `invoices`, with few ids and versions so that they collide. */
export function randomEvents({ int, pick, chance, maybe, list }, count) {
  const words = ['Café', 'crème', 'urgent', 'overdue', 'paid', 'twice'];
  const draw = {
    invoice: () => ({
      status: maybe(0.9, () => pick(['open', 'paid', 'void'])),
      total: maybe(0.9, () => int(-20, 400) / 4),
      issued: maybe(0.9, () => new Date(Date.UTC(2024, int(0, 11), int(1, 28))).toISOString()),
      paid: maybe(0.8, () => chance(0.5)),
      note: list(1, 4, () => pick(words)).join(' '),
      companyId: maybe(0.9, () => `c${int(1, 5)}`),
      productIds: list(0, 3, () => `p${int(1, 5)}`),
      company: maybe(0.2, () => ({ name: 'As it was' })),
    }),
    company: () => ({ name: `Company ${int(1, 99)}`, staff: maybe(0.7, () => int(1, 9)), fax: 1 }),
    product: () => ({ label: pick(['nut', 'bolt', ['washer', 'nut'], null]) }),
  };
  return list(count, count, () => {
    const entity = pick(['invoice', 'invoice', 'invoice', 'company', 'product']);
    const id = entity === 'invoice' ? `i${int(1, count / 6)}` : `${entity[0]}${int(1, 4)}`;
    const version = int(1, entity === 'invoice' ? 5 : count);
    return chance(0.2) ? remove(entity, id, version) : upsert(entity, id, version, draw[entity]());
  });
}
