// The oracle for entities, tables and percentiles, counted straight from a dataset's records.
import { compileFilter } from './direct-filter.mjs';
import { MISSING, NOT_AVAILABLE, compareUtf8, networkView } from './network-view.mjs';

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const hasCondition = (sqon) =>
  sqon.op === 'has' || (Array.isArray(sqon.content) && sqon.content.some(hasCondition));

/** What is counted on a node, each as the list of its records. */
function unitsOf(node, { documents }, entity, idName) {
  if (!entity || documents === entity) return node.records.map((record) => [record]);
  const id = node.fields.get(idName);
  // Of a record that holds several entities, each has its own child alone.
  const cutDown = (record) =>
    id.nestedPath
      ? id.holders(record).map((child) => ({ ...record, [id.nestedPath]: [child] }))
      : [record];
  const units = new Map();
  for (const record of node.records.flatMap(cutDown)) {
    for (const key of new Set(id.values(record)))
      units.set(key, [...(units.get(key) ?? []), record]);
  }
  return [...units.values()];
}

function compile(node, sqon) {
  if (!sqon || !hasCondition(sqon)) {
    const test = compileFilter(node, sqon);
    return (record) => test(record);
  }
  if (sqon.op === 'has') {
    const test = compile(node, sqon.content);
    return (_, unit) => unit.some((record) => test(record));
  }
  const tests = sqon.content.map((clause) => compile(node, clause));
  if (sqon.op === 'and') return (record, unit) => tests.every((test) => test(record, unit));
  return (record, unit) => tests.some((test) => test(record, unit)) === (sqon.op === 'or');
}

/** Keeps those of each member's records that pass, and the members that have any. */
const narrow = (members, passes) =>
  members
    .map((member) => ({ ...member, records: member.records.filter((r) => passes(r, member.node)) }))
    .filter(({ records }) => records.length > 0);

function statsOf(values) {
  const count = values.length;
  if (count === 0) return { count, min: null, max: null, sum: 0, avg: null };
  return { count, min: values[0], max: values.at(-1), sum: sum(values), avg: sum(values) / count };
}

function percentileOf(values, percent) {
  if (values.length === 0) return { percent, value: null };
  const at = ((values.length - 1) * percent) / 100;
  const [below, above] = [values[Math.floor(at)], values[Math.ceil(at)]];
  return { percent, value: below + (above - below) * (at - Math.floor(at)) };
}

function aggregate(members, name, options, context) {
  const valuesOf = (record, node) => node.fields.get(name)?.values(record);
  const valuesIn = ({ records, node }) => records.flatMap((r) => valuesOf(r, node) ?? []);
  const holding = (test) => narrow(members, (record, node) => valuesOf(record, node)?.some(test));
  const bucket = (label, group) => ({
    ...label,
    doc_count: group.length,
    ...(options.aggregations && { aggregations: aggregateAll(group, options, context) }),
  });
  const groups = {
    [MISSING]: narrow(members, (record, node) => valuesOf(record, node)?.length === 0),
    [NOT_AVAILABLE]: members.filter(({ node }) => !node.fields.has(name)),
  };
  const sentinels = Object.entries(groups)
    .filter(([, group]) => group.length > 0)
    .map(([key, group]) => bucket({ key }, group));
  const result = { total: members.length };

  if (!['number', 'date'].includes(context.types.get(name))) {
    const buckets = [...new Set(members.flatMap(valuesIn))]
      .map((key) => [key, holding((value) => value === key)])
      .sort(([a, as], [b, bs]) => bs.length - as.length || compareUtf8(a, b))
      .slice(0, options.top)
      .map(([key, group]) => bucket({ key }, group));
    return { ...result, buckets: [...buckets, ...sentinels] };
  }

  const sorted = (some) =>
    some
      .flatMap((member) => (context.entity ? [...new Set(valuesIn(member))] : valuesIn(member)))
      .sort((a, b) => a - b);
  const summary = (values) => ({
    ...(options.stats && { stats: statsOf(values) }),
    ...(options.percentiles && {
      percentiles: options.percentiles.map((percent) => percentileOf(values, percent)),
    }),
  });
  const within = ({ from = -Infinity, to = Infinity }) => holding((v) => v >= from && v < to);
  const values = sorted(members);
  Object.assign(result, summary(values), {
    missing: groups[MISSING].length,
    notAvailable: groups[NOT_AVAILABLE].length,
  });
  if (options.byNode && (options.stats || options.percentiles)) {
    const holders = context.nodes.filter(({ fields }) => fields.has(name));
    result.byNode = Object.fromEntries(
      holders.map((own) => [own.nodeId, summary(sorted(members.filter((m) => m.node === own)))]),
    );
  }
  if (options.ranges) result.ranges = { buckets: options.ranges.map((r) => bucket(r, within(r))) };
  if (options.histogram) {
    const { interval } = options.histogram;
    result.histogram = { buckets: [] };
    for (let i = Math.floor(values[0] / interval); i * interval <= values.at(-1); i++) {
      const range = { from: i * interval, to: (i + 1) * interval };
      result.histogram.buckets.push(bucket(range, within(range)));
    }
  }
  return options.aggregations ? { ...result, sentinels } : result;
}

const aggregateAll = (members, { aggregations }, context) =>
  Object.fromEntries(
    Object.entries(aggregations).map(([name, options]) => [
      name,
      aggregate(members, name, options, context),
    ]),
  );

/** The result of a request in which every aggregation heeds every clause. */
export function directAnalysis(dataset, { count: entity, filters, aggregations = {} }) {
  const { types, nodes } = networkView(dataset);
  const members = nodes.flatMap((node, i) => {
    const passes = compile(node, filters);
    return unitsOf(node, dataset.nodes[i], entity, dataset.entities?.[entity]?.id)
      .map((unit) => ({ node, records: unit.filter((record) => passes(record, unit)) }))
      .filter(({ records }) => records.length > 0);
  });
  return {
    total: members.length,
    aggregations: aggregateAll(members, { aggregations }, { types, nodes, entity }),
  };
}
