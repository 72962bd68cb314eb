// A node kind written in JavaScript, over records in memory.
import { compareKeys, comparable, compareValues, sortValue, types } from './catalogue.mjs';
import { valuesOf, wordsOf } from './catalogue.mjs';

const keyOf = (field, value) => String(comparable(field, value));

function globToRegExp(glob, flags) {
  const translate = (token) =>
    ({ '*': '.*', '?': '.' })[token] ??
    token.replace(/^\\/, '').replace(/[\\^$.*+?()[\]{}|]/, '\\$&');
  return new RegExp(`^${glob.replace(/\\.|./gsu, translate)}$`, `su${flags}`);
}

function matches(record, filter) {
  const { op, field, children, values } = filter;
  const holds = (child) => matches(record, child);
  if (op === 'and') return children.every(holds);
  if (children) return children.some(holds) === (op === 'or');
  const held = valuesOf(record, field);
  if (op === 'missing') return held.length === 0;
  if (op === 'terms') return held.some((value) => values.includes(keyOf(field, value)));
  if (op !== 'range')
    return held.some((v) => globToRegExp(values[0], op === 'glob' ? 'i' : '').test(v));
  const signs = { gt: [1], gte: [0, 1], lt: [-1], lte: [-1, 0] };
  const isWithin = (value) =>
    Object.entries(signs).every(
      ([bound, allowed]) =>
        !(bound in filter) || allowed.includes(Math.sign(compareValues(value, filter[bound])) + 0),
    );
  return held.some((value) => isWithin(comparable(field, value)));
}

function termsOf(records, field) {
  const keys = records.flatMap((record) => valuesOf(record, field).map((v) => keyOf(field, v)));
  return {
    buckets: [...new Set(keys)].map((key) => ({
      key,
      count: keys.filter((k) => k === key).length,
    })),
    missing: records.filter((record) => valuesOf(record, field).length === 0).length,
  };
}

function hitsOf(records, { sort, reverse, after, offset, limit, fields }, scoreOf) {
  const descending = sort.map((key) => key.descending);
  const compare = (a, b) =>
    compareKeys([...a.sort, a.id], [...b.sort, b.id], descending) * (reverse ? -1 : 1);
  const hits = records
    .map((record) => ({
      id: record.id,
      score: scoreOf(record),
      sort: sort.map(({ field }, i) =>
        field === '_score' ? scoreOf(record) : sortValue(record, field, descending[i]),
      ),
      fields: fields.length > 0 ? record : undefined,
    }))
    .filter((hit) => !after || compare(hit, after) > 0);
  return { count: records.length, hits: hits.sort(compare).slice(offset, offset + limit) };
}

function answerProbe(all, probe) {
  const { text = [], filter, measure } = probe;
  if (text.some(({ match }) => match !== 'word')) throw new Error('It matches only whole words.');
  const occurrences = (record, term) => wordsOf(record.body).filter((w) => w === term.text).length;
  const records = all.filter(
    (record) => matches(record, filter) && text.every((term) => occurrences(record, term) > 0),
  );
  if (measure === 'count') return { count: records.length };
  if (measure === 'terms') return termsOf(records, probe.field);
  const scoreOf = (record) => text.reduce((sum, term) => sum + occurrences(record, term), 0);
  return hitsOf(records, probe, scoreOf);
}

/** `recordsOf(nodeId)` may throw, to play a node that is down. `probes` logs what is asked. */
export function memoryKind(recordsOf, capabilities = {}) {
  const probes = [];
  return {
    probes,
    capabilities: { terms: true, text: true, hits: true, ...capabilities },
    discover: () => ({ fields: types }),
    answer(plan, { node }) {
      probes.push(...plan.probes.map((probe) => ({ nodeId: node.nodeId, ...probe })));
      const records = recordsOf(node.nodeId);
      return { answers: plan.probes.map((probe) => answerProbe(records, probe)) };
    },
  };
}
