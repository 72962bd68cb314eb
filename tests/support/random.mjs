// Seeded random values and filters, so that a failure can be replayed from its seed.
import { MISSING, NOT_AVAILABLE, networkView } from './network-view.mjs';

export function createRandom(seed) {
  let state = seed >>> 0;

  /** In [0, 1), by the public-domain Mulberry32 generator. */
  function next() {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  const int = (min, max) => min + Math.floor(next() * (max - min + 1));
  const chance = (probability) => next() < probability;
  return {
    next,
    int,
    chance,
    pick: (items) => items[int(0, items.length - 1)],
    maybe: (probability, draw) => (chance(probability) ? draw() : undefined),
    list: (min, max, draw) => Array.from({ length: int(min, max) }, draw),
    /** A rank from 1 to `size`, roughly by Zipf's law. */
    skewed: (size) => Math.floor((size + 1) ** next()),
  };
}

const aliases = {
  in: ['=', '==', '==='],
  'not-in': ['!=', '!=='],
  gt: ['>'],
  gte: ['>='],
  lt: ['<'],
  lte: ['<='],
};

/** The filterable fields, each with the values that records hold, repeats included. */
function sampleFields(dataset, names) {
  const { types, nodes } = networkView(dataset);
  return (names ?? [...types.keys()].filter((name) => types.get(name) !== 'text')).map((name) => {
    const copies = nodes.map((node) => [node, node.fields.get(name)]).filter(([, field]) => field);
    const values = copies.flatMap(([node, field]) =>
      node.records.slice(0, 500).flatMap((record) => field.values(record)),
    );
    return { name, type: types.get(name), nestedPath: copies[0][1].nestedPath, values };
  });
}

/**
 * Returns a function that draws the next SQON for a dataset, over the whole grammar.
 * `portable` keeps to what an Arranger node itself answers correctly.
 */
export function randomFilters(dataset, seed, { fields: names, depth = 3, portable = false } = {}) {
  const { pick, chance, list, int } = createRandom(seed);
  const fields = sampleFields(dataset, names).filter(({ values }) => values.length > 0);
  const keywords = fields.filter(({ type }) => type === 'keyword');
  const nested = fields.filter(({ nestedPath }) => nestedPath);
  const sometimes = (probability) => !portable && chance(probability);
  const spell = ({ name }) => (sometimes(0.2) ? name.replaceAll('.', '__') : name);

  function leaf(op, field, value, extra) {
    const spelled = aliases[op] && chance(0.15) ? pick(aliases[op]) : op;
    return { op: spelled, content: { fieldName: spell(field), value, ...extra } };
  }

  function valueOf({ type, values }) {
    const value = pick(values);
    if (type === 'date') {
      const iso = new Date(value).toISOString();
      return portable ? iso : pick([iso, iso.slice(0, 10), value]);
    }
    if (type === 'boolean') return sometimes(0.5) ? value === 'true' : value;
    if (type === 'number') return sometimes(0.8) ? value : String(value);
    // Outside a literal clause, set_id: names a stored set, and no node holds one.
    const unusable = portable ? /\*|set_id:|__missing__/ : /^set_id:/;
    return unusable.test(value) ? 'no such value' : value;
  }

  function pattern(field) {
    const characters = [...pick(field.values)];
    const part = (from, to) => characters.slice(from, to).join('');
    return pick([`${part(0, 2)}*`, `*${part(-2)}`, `*${part(1, 3)}*`, `${part(0, 1)}*${part(-1)}`]);
  }

  function membership(field, ops) {
    // On a nested field, Arranger's own not-in means that some child is not listed.
    const op = pick(portable && field.nestedPath ? ops.filter((each) => each !== 'not-in') : ops);
    const isKeyword = field.type === 'keyword';
    const values = list(op === 'all' || !chance(0.03) ? 1 : 0, op === 'all' ? 2 : 3, () => {
      if (op !== 'all' && sometimes(0.15)) return pick([MISSING, MISSING, NOT_AVAILABLE]);
      if (isKeyword && sometimes(0.15)) return chance(0.8) ? pattern(field) : 'no such value';
      return valueOf(field);
    });
    const isScalar = op !== 'all' && values.length === 1 && sometimes(0.3);
    const extra = op === 'in' && isKeyword && sometimes(0.25) && { literal: true };
    return leaf(op, field, isScalar ? values[0] : values, extra);
  }

  function comparison(field) {
    const bound = () => {
      if (field.type === 'date') return valueOf(field);
      return pick(field.values) + (sometimes(0.2) ? 0.5 : 0);
    };
    if (chance(0.7)) {
      const value = field.type === 'number' && chance(0.1) ? [bound(), bound()] : bound();
      return leaf(pick(['gt', 'gte', 'lt', 'lte']), field, value);
    }
    const bounds = [bound(), bound()];
    if (field.type === 'date') bounds.sort((a, b) => new Date(a) - new Date(b));
    if (!sometimes(0.3)) return leaf('between', field, bounds);
    if (field.type === 'number') bounds.sort((a, b) => a - b);
    return leaf('between', field, bounds, { halfOpen: true });
  }

  function clause(field, ops = ['in', 'in', 'in', 'not-in', 'some-not-in', 'all']) {
    const isOrdered = field.type === 'date' || (field.type === 'number' && chance(0.75));
    return isOrdered ? comparison(field) : membership(field, ops);
  }

  function search() {
    const chosen = list(1, 2, () => pick(keywords));
    const text = pick(chosen[0].values).replace(/[^a-z0-9]/gi, ' ');
    const value = `*${text.slice(0, int(1, 3)).toLowerCase()}*`;
    return { op: 'filter', content: { fieldNames: chosen.map(spell), value } };
  }

  function pivot() {
    const { nestedPath } = pick(nested);
    const siblings = nested.filter((field) => field.nestedPath === nestedPath);
    const content = list(2, 3, () => clause(pick(siblings), ['in', 'in', 'not-in']));
    return { op: 'and', pivot: nestedPath, content };
  }

  function group(levels, parentOp) {
    // Arranger mishandles a negation directly inside another.
    const ops = portable && parentOp === 'not' ? ['and'] : ['and', 'and', 'or', 'or', 'not'];
    const op = pick(ops);
    return { op, content: sometimes(0.03) ? [] : list(1, 3, () => tree(levels - 1, op)) };
  }

  function tree(levels, parentOp) {
    if (levels > 0 && chance(0.35)) return group(levels, parentOp);
    if (nested.length > 0 && sometimes(0.1)) return pivot();
    if (keywords.length > 0 && chance(0.07)) return search();
    return clause(pick(fields));
  }

  return () => (sometimes(0.1) ? tree(0) : group(depth));
}
