// The oracle: what `query()` must answer, counted straight from a dataset's records.
import { compileFilter, fieldsOf } from './direct-filter.mjs';
import {
  MISSING,
  NOT_AVAILABLE,
  compareUtf8,
  dotted,
  networkView,
  toInstant,
} from './network-view.mjs';

export { MISSING, NOT_AVAILABLE };

const day = 86_400_000;
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function withoutOwnClauses(sqon, name) {
  if (!sqon) return sqon;
  if (sqon.op === 'and') {
    return { ...sqon, content: sqon.content.map((clause) => withoutOwnClauses(clause, name)) };
  }
  const names = fieldsOf(sqon);
  const isOwn = names.length > 0 && names.every((other) => dotted(other) === name);
  return isOwn ? { op: 'and', content: [] } : sqon;
}

function select(node, sqon) {
  const matches = compileFilter(node, sqon);
  return node.records.filter((record) => matches(record));
}

/** One row for each matching record, with what it holds for the field. */
function rowsOf(nodes, name, sqon) {
  return nodes.flatMap((node) => {
    const field = node.fields.get(name);
    const available = field !== undefined && field.type !== 'text';
    return select(node, sqon).map((record) => ({
      nodeId: node.nodeId,
      field,
      available,
      values: available ? field.values(record) : [],
      missing: available && field.values(record).length === 0,
    }));
  });
}

function termResult(rows, { top, contains, byNode, cardinality }, includeMissing) {
  const shares = new Map();
  for (const { nodeId, available, values, missing } of rows) {
    const keys = new Set(values);
    if (missing && includeMissing) keys.add(MISSING);
    if (!available) keys.add(NOT_AVAILABLE);
    for (const key of keys) {
      const share = shares.get(key) ?? {};
      share[nodeId] = (share[nodeId] ?? 0) + 1;
      shares.set(key, share);
    }
  }
  const toBucket = (key) => ({
    key,
    doc_count: sum(Object.values(shares.get(key))),
    ...(byNode && { byNode: shares.get(key) }),
  });

  const sentinels = [MISSING, NOT_AVAILABLE].filter((key) => shares.has(key));
  const ranked = [...shares.keys()]
    .filter((key) => !sentinels.includes(key))
    .filter((key) => key.toLowerCase().includes(contains?.toLowerCase() ?? ''))
    .map(toBucket)
    .sort((a, b) => b.doc_count - a.doc_count || compareUtf8(a.key, b.key));
  const buckets = [...ranked.slice(0, top), ...(contains ? [] : sentinels.map(toBucket))];
  return {
    bucket_count: buckets.length,
    buckets,
    ...(cardinality && { cardinality: ranked.length }),
  };
}

function statsOf(rows) {
  const values = rows.flatMap((row) => row.values).sort((a, b) => a - b);
  const count = values.length;
  if (count === 0) return { count, min: null, max: null, sum: 0, avg: null };
  return { count, min: values[0], max: values.at(-1), sum: sum(values), avg: sum(values) / count };
}

/** Numbers the bins of an interval consecutively: `bin` of a value, and a bin's `start`. */
function binning(interval) {
  const months = { month: 1, year: 12 }[interval];
  if (months) {
    const monthOf = (date) => (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
    return {
      bin: (value) => Math.floor(monthOf(new Date(value)) / months),
      start: (bin) => Date.UTC(1970, bin * months),
    };
  }
  const width = interval === 'day' ? day : interval;
  if (!(width > 0)) throw new Error('The direct count needs an explicit histogram interval.');
  // Keys are clean decimals: 0.3, not 0.30000000000000004.
  const start = (bin) => Number((bin * width).toPrecision(15));
  // And 0.3 is in the bin from 0.3, although 0.3 / 0.1 < 3 and a float holds it inexactly.
  const isDecimal = !Number.isInteger(width * 1024);
  const quotient = (value) => (isDecimal ? Number((value / width).toPrecision(6)) : value / width);
  return { bin: (value) => Math.floor(quotient(value)), start };
}

function histogramOf(rows, { interval }) {
  const { bin, start } = binning(interval);
  const counts = new Map();
  for (const row of rows) {
    for (const i of new Set(row.values.map(bin))) counts.set(i, (counts.get(i) ?? 0) + 1);
  }
  const used = [...counts.keys()].sort((a, b) => a - b);
  const buckets = [];
  for (let i = used[0]; i <= used.at(-1); i++) {
    buckets.push({ key: String(start(i)), doc_count: counts.get(i) ?? 0 });
  }
  return { buckets };
}

function rangesOf(rows, ranges) {
  const isWithin = ({ field, values }, { from, to }) => {
    const read = field?.type === 'date' ? toInstant : field?.toNumber;
    return values.some((v) => v >= read(from ?? -Infinity) && v < read(to ?? Infinity));
  };
  const count = (range) => rows.filter((row) => isWithin(row, range)).length;
  return { buckets: ranges.map((range) => ({ ...range, doc_count: count(range) })) };
}

function numericResult(rows, { stats, histogram, ranges }) {
  return {
    ...((stats || (!histogram && !ranges)) && { stats: statsOf(rows) }),
    ...(histogram && { histogram: histogramOf(rows, histogram) }),
    ...(ranges && { ranges: rangesOf(rows, ranges) }),
    missing: rows.filter((row) => row.missing).length,
    notAvailable: rows.filter((row) => !row.available).length,
  };
}

/** The records that a filter selects, as `{ nodeId: records }`. */
export function directMatches(dataset, filters) {
  const { nodes } = networkView(dataset);
  return Object.fromEntries(nodes.map((node) => [node.nodeId, select(node, filters)]));
}

/** The counts in the result of `query(request)`. To model a failed node, use `nodesFilter`. */
export function directCount(dataset, request = {}) {
  const { filters, aggregations = [], nodesFilter, include_missing: includeMissing } = request;
  const { types, nodes } = networkView(dataset);
  const asked = nodes.filter(({ nodeId }) => !nodesFilter?.length || nodesFilter.includes(nodeId));
  const wanted = Array.isArray(aggregations)
    ? aggregations.map((name) => [name, {}])
    : Object.entries(aggregations);

  function aggregate(name, options) {
    const isNumeric = ['number', 'date'].includes(types.get(name));
    const { stats, cardinality, histogram, ranges } = options;
    const isSummary = Boolean(stats || cardinality || (isNumeric && !histogram && !ranges));
    const heedsAll = request.aggregations_filter_themselves ?? isSummary;
    const rows = rowsOf(asked, name, heedsAll ? filters : withoutOwnClauses(filters, name));
    if (isNumeric) return numericResult(rows, options);
    return termResult(rows, options, includeMissing ?? true);
  }

  const statuses = nodes
    .map((node) => ({
      nodeId: node.nodeId,
      name: node.name,
      hits: asked.includes(node) ? select(node, filters).length : 0,
      status: asked.includes(node) ? 'OK' : 'SKIPPED',
    }))
    .sort((a, b) => compareUtf8(a.name, b.name));
  return {
    total: sum(statuses.map(({ hits }) => hits)),
    nodes: statuses,
    aggregations: Object.fromEntries(
      wanted.map(([name, options]) => [name, aggregate(dotted(name), options)]),
    ),
  };
}
