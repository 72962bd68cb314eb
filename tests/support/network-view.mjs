// A dataset as the network sees it: shared field names, types and values over each node's records.

export const MISSING = '__missing__';
export const NOT_AVAILABLE = '___aggregation_not_available___';

export const dotted = (name) => name.replaceAll('__', '.');

export const compareUtf8 = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** Epoch milliseconds. A time with no zone is in UTC. */
export function toInstant(value) {
  if (typeof value === 'number' || /^-?\d+$/.test(value)) return Number(value);
  const iso = value.replace(' ', 'T');
  return Date.parse(/T[\d:.]+$/.test(iso) ? `${iso}Z` : iso);
}

const typeOf = (engineType) =>
  ['keyword', 'text', 'boolean', 'date'].includes(engineType) ? engineType : 'number';

function* mappedFields({ properties = {} }, prefix = '', nestedPath = undefined) {
  for (const [key, mapping] of Object.entries(properties)) {
    const path = prefix + key;
    if (!mapping.properties) yield { path, engineType: mapping.type, nestedPath };
    else yield* mappedFields(mapping, `${path}.`, mapping.type === 'nested' ? path : nestedPath);
  }
}

export const valuesAt = (object, path) =>
  path
    .split('.')
    .reduce((found, key) => found.flatMap((parent) => parent[key] ?? []), [object])
    .filter((value) => value !== null);

function createField({ path, engineType, nestedPath }, codes = {}) {
  const type = typeOf(engineType);
  const toNumber = engineType === 'float' ? Math.fround : Number;
  const rename = (key) => (Object.hasOwn(codes, key) ? codes[key] : key);
  const read = {
    keyword: (value) => [rename(String(value))],
    boolean: (value) => [rename(String(value))],
    text: (value) => [value],
    number: (value) => [toNumber(value)],
    date: (value) => [toInstant(value)],
  }[type];
  const pathInHolder = nestedPath ? path.slice(nestedPath.length + 1) : path;

  // A holder is what has the field: each nested child, or else the record itself.
  const holders = (record) => (nestedPath ? valuesAt(record, nestedPath) : [record]);
  const valuesIn = (holder) => valuesAt(holder, pathInHolder).flatMap(read);
  const values = (record) => holders(record).flatMap(valuesIn);
  return { type, nestedPath, toNumber, holders, valuesIn, values };
}

function viewNode({ nodeId, name = nodeId, records, mappings, fieldMap = {}, valueMap = {} }) {
  const renamed = new Map(Object.entries(fieldMap).map(([ours, its]) => [dotted(its), ours]));
  const codes = new Map(Object.entries(valueMap).map(([ours, map]) => [dotted(ours), map]));
  const fields = new Map();
  for (const mapped of mappedFields(mappings)) {
    const fieldName = dotted(renamed.get(mapped.path) ?? mapped.path);
    fields.set(fieldName, createField(mapped, codes.get(fieldName)));
  }
  return { nodeId, name, records, fields };
}

/** `{ types: Map(name -> type), nodes }`. A node's `fields` omit those of a conflicting type. */
export function networkView(dataset) {
  const nodes = dataset.nodes.map(viewNode);
  const types = new Map();
  for (const [name, { type }] of nodes.flatMap((node) => [...node.fields])) {
    types.set(name, (types.get(name) ?? type) === type ? type : 'keyword');
  }
  for (const { fields } of nodes) {
    for (const [name, { type }] of fields) {
      if (type !== types.get(name) && type !== 'boolean') fields.delete(name);
    }
  }
  return { types, nodes };
}
