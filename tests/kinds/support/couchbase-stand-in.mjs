// Stands in for Couchbase Full Text Search, which cannot be installed for tests. It follows the
// request and reply shapes of bleve, the library inside that service.
import { compareUtf8 } from '../../support/network-view.mjs';
import { compareValues, valuesOf, wordsOf } from './catalogue.mjs';

const [lowest, highest] = ['\0', '\u{10FFFF}'.repeat(3)];
const sign = 1n << 63n;

function prefixCode(bits) {
  const sortable = BigInt.asUintN(64, bits) ^ sign;
  const groups = Array.from({ length: 10 }, (_, i) => (sortable >> BigInt(63 - 7 * i)) & 127n);
  return String.fromCharCode(32, ...groups.map(Number));
}

function termOf(value, type) {
  if (type === 'boolean') return value ? 'T' : 'F';
  if (type === 'date') return prefixCode(BigInt(Date.parse(value)) * 1_000_000n);
  if (typeof value === 'string') return value;
  const [bits] = new BigInt64Array(Float64Array.of(value).buffer);
  return prefixCode(bits < 0n ? bits ^ (sign - 1n) : bits);
}

function isOneEditApart(a, b) {
  const same = [...a].findIndex((letter, i) => letter !== b[i]);
  const rests = (word) => [
    word.slice(same < 0 ? a.length : same),
    word.slice((same < 0 ? a.length : same) + 1),
  ];
  return rests(a).some((rest) => rests(b).includes(rest));
}

function isInRange(value, query, [from, to], read = (bound) => bound) {
  const holds = (key, side, isIncluded) => {
    if (query[key] === undefined) return true;
    const order = side * compareValues(read(value), read(query[key]));
    return order > 0 || (order === 0 && (query[`inclusive_${key}`] ?? isIncluded));
  };
  return holds(from, 1, true) && holds(to, -1, false);
}

function termTest(query) {
  if ('match' in query) {
    const wanted = wordsOf(query.match);
    return (term) =>
      wanted.some((word) => (query.fuzziness ? isOneEditApart(word, term) : word === term));
  }
  if ('match_phrase' in query) return (term) => wordsOf(query.match_phrase).includes(term);
  if ('term' in query) return (term) => term === query.term;
  if ('bool' in query) return (term) => term === query.bool;
  if ('prefix' in query) return (term) => term.startsWith(query.prefix);
  if ('regexp' in query) {
    const regexp = new RegExp(`^(?:${query.regexp.replaceAll('(?s:', '(?:')})$`, 'su');
    return (term) => regexp.test(term);
  }
  if ('start' in query || 'end' in query) {
    if ([query.start, query.end].some((date) => date < '1677' || date > '2263'))
      throw new Error('invalid date range');
    return (term) => isInRange(term, query, ['start', 'end'], Date.parse);
  }
  if ('min' in query || 'max' in query) {
    return (term) =>
      typeof term === typeof (query.min ?? query.max) && isInRange(term, query, ['min', 'max']);
  }
  throw new Error('unknown query type');
}

const childrenOf = (query) => query.conjuncts ?? query.disjuncts ?? [];

function sortItem(item) {
  if (typeof item !== 'string') return item;
  const field = item.replace(/^-/, '');
  return { by: { _id: 'id', _score: 'score' }[field] ?? 'field', field, desc: item !== field };
}

function mappingOf(types) {
  const root = { enabled: true, dynamic: false };
  for (const [name, type] of Object.entries(types)) {
    let property = root;
    for (const part of name.split('.'))
      property = (property.properties ??= {})[part] ??= { enabled: true };
    const stored =
      { keyword: 'text', text: 'text', boolean: 'boolean', date: 'datetime' }[type] ?? 'number';
    const analyzer = type === 'keyword' ? 'keyword' : undefined;
    property.fields = [
      { name: name.split('.').at(-1), type: stored, analyzer, index: true, store: true },
    ];
  }
  return {
    default_analyzer: 'standard',
    default_mapping: { enabled: false },
    types: { item: root },
  };
}

class Index {
  constructor(name, records, types) {
    Object.assign(this, { name, records, types });
  }

  terms(record, field) {
    const values = valuesOf(record, field);
    return this.types[field] === 'text' ? values.flatMap((value) => wordsOf(value)) : values;
  }

  /** The number of matching terms, which serves as a score. */
  score(record, query) {
    if (query.match_all) return 1;
    if (query.ids) return Number(query.ids.includes(record.id));
    if (query.must_not) {
      // Some versions of bleve find nothing for a lone must_not that excludes nothing.
      if (!query.must) throw new Error('must_not needs a must');
      return this.score(record, query.must_not) ? 0 : this.score(record, query.must);
    }
    if (query.disjuncts?.length > 1024) throw new Error('TooManyClauses');
    if (query.conjuncts ?? query.disjuncts) {
      const scores = childrenOf(query).map((child) => this.score(record, child));
      return query.conjuncts && scores.includes(0) ? 0 : scores.reduce((a, b) => a + b, 0);
    }
    const terms = this.terms(record, query.field);
    if (
      query.match_phrase &&
      !` ${terms.join(' ')} `.includes(` ${wordsOf(query.match_phrase).join(' ')} `)
    )
      return 0;
    return terms.filter(termTest(query)).length;
  }

  sortValue(record, { by, field, desc = false, mode, missing }) {
    if (by !== 'field') return by === 'id' ? record.id : '_score';
    const terms = this.terms(record, field).map((value) => termOf(value, this.types[field]));
    if (terms.length === 0) return (missing === 'first') === desc ? highest : lowest;
    return terms.sort(compareUtf8).at(mode === 'max' ? -1 : 0);
  }

  facet(records, { field, size, ...ranges }) {
    const values = records.flatMap((record) => [...new Set(this.terms(record, field))]);
    const [list = 'terms'] = Object.keys(ranges);
    const within = (range) =>
      values.filter((value) =>
        list === 'date_ranges'
          ? isInRange(value, range, ['start', 'end'], Date.parse)
          : isInRange(value, range, ['min', 'max']),
      );
    const all = (
      ranges[list]?.map((range) => ({ ...range, count: within(range).length })) ??
      [...new Set(values)].map((value) => ({
        term: termOf(value, this.types[field]),
        count: values.filter((other) => other === value).length,
      }))
    ).filter(({ count }) => count > 0);
    all.sort((a, b) => b.count - a.count || compareUtf8(a.term ?? a.name, b.term ?? b.name));
    const sum = (buckets) => buckets.reduce((total, { count }) => total + count, 0);
    const missing = records.filter((record) => this.terms(record, field).length === 0).length;
    const listed = all.length > 0 ? all.slice(0, size) : null;
    return { field, total: sum(all), missing, other: sum(all.slice(size)), [list]: listed };
  }

  fragment(record, field, query) {
    const leaves = (each) => (each.field === field ? [each] : childrenOf(each).flatMap(leaves));
    const tests = leaves(query).map(termTest);
    const escapes = { '<': '&lt;', '>': '&gt;', '&': '&amp;' };
    const mark = (part) =>
      escapes[part] ?? (tests.some((test) => test(part)) ? `<mark>${part}</mark>` : part);
    return valuesOf(record, field).map((text) => text.replace(/[<>&]|\p{L}+/gu, mark));
  }

  search({
    query,
    size = 10,
    from = 0,
    sort = ['-_score'],
    fields,
    highlight,
    facets,
    ...cursors
  }) {
    const items = sort.map(sortItem);
    const cursor = cursors.search_after ?? cursors.search_before;
    if (from + size > 10_000) throw new Error('bleveMaxResultWindow exceeded');
    if (cursor && (from > 0 || cursor.length !== items.length)) throw new Error('bad search_after');
    const keyOf = (hit) => items.map(({ by }, i) => (by === 'score' ? hit.score : hit.sort[i]));
    const compare = (a, b) =>
      items.reduce((order, { desc }, i) => order || compareValues(a[i], b[i]) * (desc ? -1 : 1), 0);
    const pick = (names, read) =>
      names &&
      Object.fromEntries(names.map((name) => [name, read(name)]).filter(([, v]) => v.length > 0));

    const records = this.records.filter((record) => this.score(record, query) > 0);
    const all = records.map((record) => {
      const stored = pick(fields, (name) => valuesOf(record, name));
      for (const name in stored) if (stored[name].length === 1) [stored[name]] = stored[name];
      return {
        index: this.name,
        id: record.id,
        score: this.score(record, query),
        sort: items.map((item) => this.sortValue(record, item)),
        fields: stored,
        fragments: pick(highlight?.fields, (name) => this.fragment(record, name, query)),
      };
    });
    const side = cursors.search_after ? 1 : -1;
    const hits = all
      .sort((a, b) => compare(keyOf(a), keyOf(b)))
      .filter((hit) => !cursor || side * compare(keyOf(hit), cursor) > 0);
    return {
      status: { total: 1, failed: 0, successful: 1 },
      hits: cursors.search_before
        ? hits.slice(Math.max(0, hits.length - size))
        : hits.slice(from, from + size),
      total_hits: all.length,
      max_score: Math.max(0, ...all.map(({ score }) => score)),
      took: 1000,
      facets: facets
        ? Object.fromEntries(
            Object.entries(facets).map(([name, f]) => [name, this.facet(records, f)]),
          )
        : null,
    };
  }
}

/** Answers a query's body, or without one gives the index's definition. */
export function couchbaseIndex(name, records, types) {
  const index = new Index(name, records, types);
  const definition = { status: 'ok', indexDef: { name, params: { mapping: mappingOf(types) } } };
  return (body) => (body ? index.search(body) : definition);
}
