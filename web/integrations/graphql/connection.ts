// The generic `search` connection, in the style of AppDirect's AppSearch.
import { CrosstallyError } from '../../client/errors.js';
import type { Hit, SearchRequest, SearchResult } from '../../types/search.js';
import type { Sqon } from '../../types/sqon.js';
import { arrangerNode, atMostOf } from './execution.js';

interface Clause {
  field: string;
  op: 'EQ' | 'GT' | 'GTE' | 'LT' | 'LTE';
  values: string[];
}

export interface SearchArguments extends Omit<SearchRequest, 'filters'> {
  index?: string | null;
  filter?: { clauses: Clause[] } | null;
  filters?: unknown;
}

export const searchArguments = `count: String, index: String, text: String, filter: Filter, filters: JSON
  nodesFilter: [String!], orderBy: [OrderBy!], fields: [String!]
  first: Int, after: String, last: Int, before: String`;

export const searchTypes = (type: string): string => `
  enum Operator { EQ, GT, GTE, LT, LTE }
  enum Direction { ASC, DESC }
  input Clause { field: String!, op: Operator!, values: [String!]! }
  input Filter { clauses: [Clause!]! }
  input OrderBy { field: String!, direction: Direction }
  type SearchConnection {
    aggregations(include_missing: Boolean, aggregations_filter_themselves: Boolean): ${type}Aggregations
    complete: Boolean!
    "Every node answered in full, and totalCount is exact."
    exact: Boolean!
    nodes: [SearchResult!]!
    pageInfo: PageInfo!
    "The status of each server."
    sources: [NetworkNode!]!
    "The matches that can be paged through."
    totalCount: Float!
    "The most that totalCount can be: itself if it is exact, and null if there is no bound."
    totalCountAtMost: Float
  }
  type PageInfo { endCursor: String, hasNextPage: Boolean!, hasPreviousPage: Boolean!, startCursor: String }
  type SearchResult { fields: [SearchField!]!, id: ID!, nodeId: String!, score: Float }
  "A list gives one of these for each of its values."
  type SearchField { field: String!, value: String! }`;

const comparisons = { GT: 'gt', GTE: 'gte', LT: 'lt', LTE: 'lte' } as const;

function sqonOf({ field: fieldName, op, values }: Clause): Sqon {
  if (op === 'EQ') return { op: 'in', content: { fieldName, value: values, literal: true } };
  if (values.length === 1) return { op: comparisons[op], content: { fieldName, value: values } };
  throw new CrosstallyError('invalid_request', `${op} on "${fieldName}" takes exactly one value.`);
}

export function withClauses(filters: Sqon | null, { filter }: SearchArguments): Sqon | null {
  return filter
    ? { op: 'and', content: [filters ?? [], filter.clauses.map(sqonOf)].flat() }
    : filters;
}

const resultOf = (hit: Hit) => ({
  ...hit,
  fields: Object.entries(hit.fields).flatMap(([field, stored]) =>
    [stored]
      .flat()
      .filter((value) => value !== null)
      .map((value) => ({ field, value: String(value) })),
  ),
});

export const connectionOf = (page: SearchResult): object => ({
  complete: page.complete,
  exact: page.complete && page.exact,
  nodes: page.hits.map(resultOf),
  pageInfo: page.pageInfo,
  sources: page.nodes.map(arrangerNode),
  totalCount: page.totalCount,
  totalCountAtMost: atMostOf(page.totalCount, { atMost: page.totalCountAtMost }),
});
