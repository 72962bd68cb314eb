// An AppSearch-style API on graphql-js, built on the assumptions in docs/node-kinds.md.
import { buildSchema, graphql } from 'graphql';
import {
  compareKeys,
  comparable,
  compareValues,
  sortValue,
  types,
  valuesOf,
  wordsOf,
} from './catalogue.mjs';
import { serveJson } from './json-server.mjs';

const schema = buildSchema(`
  enum Op { EQ NEQ GT GTE LT LTE MATCH }
  enum Direction { ASC DESC }
  input Clause { field: String!, op: Op!, values: [String!]! }
  input Filter { clauses: [Clause!]! }
  input OrderBy { field: String!, direction: Direction! }
  type Pair { field: String!, value: String }
  type Entity { id: ID!, fields: [Pair!]! }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type SearchConnection { totalCount: Int!, pageInfo: PageInfo!, nodes: [Entity!]! }
  type Query {
    search(index: String!, filter: Filter, first: Int, last: Int, after: String, before: String,
      orderBy: [OrderBy!]): SearchConnection!
  }
`);

function parse(field, text) {
  if (types[field] === 'boolean') return text === 'true';
  return { keyword: String, date: Date.parse }[types[field]]?.(text) ?? Number(text);
}

function holds(record, { field, op, values }) {
  if (op === 'MATCH') return wordsOf(record.body).includes(values[0].toLowerCase());
  if (op === 'NEQ') return !holds(record, { field, op: 'EQ', values });
  const allowed = { EQ: [0], GT: [1], GTE: [0, 1], LT: [-1], LTE: [-1, 0] }[op];
  const sideOf = (held, text) =>
    Math.sign(compareValues(comparable(field, held), parse(field, text)));
  return valuesOf(record, field).some((held) =>
    values.some((text) => allowed.includes(sideOf(held, text))),
  );
}

const entityOf = (record) => ({
  id: record.id,
  fields: Object.keys(types).flatMap((field) =>
    valuesOf(record, field).map((value) => ({ field, value: String(value) })),
  ),
});

/** `indexes` is `{ name: records }`. A page holds at most `pageLimit` rows. */
export function startAppSearch(indexes, pageLimit) {
  function search({ index, filter, first, after, orderBy = [] }) {
    if (!indexes[index]) throw new Error(`There is no index ${index}.`);
    if (first > pageLimit) throw new Error(`A page holds at most ${pageLimit} rows.`);
    const descending = orderBy.map(({ direction }) => direction === 'DESC');
    const keyOf = (record) =>
      orderBy.map(({ field }, i) => sortValue(record, field, descending[i]));
    const found = indexes[index]
      .filter((record) => (filter?.clauses ?? []).every((clause) => holds(record, clause)))
      .sort((a, b) => compareKeys(keyOf(a), keyOf(b), descending));
    const start = after ? Number(atob(after).split('=')[1]) + 1 : 0;
    const page = found.slice(start, start + first);
    const end = start + page.length;
    return {
      totalCount: found.length,
      pageInfo: {
        hasNextPage: end < found.length,
        endCursor: page[0] && btoa(`offset=${end - 1}`),
      },
      nodes: page.map(entityOf),
    };
  }
  return serveJson(({ body }) =>
    graphql({ schema, source: body.query, variableValues: body.variables, rootValue: { search } }),
  );
}
