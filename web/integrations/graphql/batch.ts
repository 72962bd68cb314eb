// Gathers what the resolvers under one field ask for into one query, so that its numbers agree.
import type { Federation } from '../../client/federation.js';
import { clearField } from '../../filters/filters.js';
import { allOf, clausesOf, type Filters } from '../../filters/normalize.js';
import type { Aggregation, AggregationOptions, QueryResult } from '../../types/counts.js';
import type { SearchRequest } from '../../types/search.js';
import type { Sqon } from '../../types/sqon.js';
import { undisclosed, type Disclosure, type Execution } from './execution.js';
import type { FindHits } from './top-hits.js';

/** The records that a batch counts. Without a `text`, it needs no node to search. */
export type Scope = Pick<SearchRequest, 'count' | 'filters' | 'nodesFilter' | 'text'>;

export interface FacetArguments {
  include_missing?: boolean | null;
  aggregations_filter_themselves?: boolean | null;
}

const both = (filters: Filters, further: Filters): Filters =>
  further ? allOf([...clausesOf(filters), ...clausesOf(further)]) : filters;

/** One aggregation holds one list, one histogram and one set of ranges. */
function conflict(held: AggregationOptions = {}, added: AggregationOptions): boolean {
  return (Object.keys(added) as (keyof AggregationOptions)[]).some(
    (option) => option in held && JSON.stringify(held[option]) !== JSON.stringify(added[option]),
  );
}

/**
 * graphql-js calls every resolver that it can reach before it yields. So one microtask after the
 * batch is made, all that the operation selects has been asked for, and the query can start.
 */
export class Batch {
  readonly disclosure: Disclosure = { ...undisclosed };
  readonly #wanted = new Map<string, AggregationOptions>();
  readonly #lastCalls: (() => void)[] = [];
  #result: Promise<QueryResult> | undefined;

  constructor(
    private readonly federation: Federation,
    private readonly execution: Execution,
    private readonly scope: Scope,
    private readonly given: FacetArguments,
  ) {}

  result(): Promise<QueryResult> {
    return (this.#result ??= Promise.resolve().then(() => this.#run()));
  }

  async ask(field: string, given: AggregationOptions): Promise<Aggregation | undefined> {
    const options = { field, ...given };
    let name = field;
    for (let n = 2; conflict(this.#wanted.get(name), options); n++) name = `${field} (${n})`;
    this.#wanted.set(name, { ...this.#wanted.get(name), ...options });
    return (await this.result()).aggregations[name];
  }

  /** A query of its own, over those of this one's records that also meet `further`. */
  narrowed(further: Sqon | null): Batch {
    const scope = { ...this.scope, filters: both(this.scope.filters, further) };
    return new Batch(this.federation, this.execution, scope, this.given);
  }

  /** Searches the records that a list of this field counts. A facet ignores its own clauses. */
  hitFinder(fieldName: string, isTable: boolean): FindHits {
    const { federation, execution, scope, given } = this;
    return async (value, fields, first) => {
      const heedsOwn = given.aggregations_filter_themselves ?? isTable;
      const listed = heedsOwn ? scope.filters : clearField(scope.filters, fieldName);
      const filters = both(listed, { op: 'in', content: { fieldName, value, literal: true } });
      const request = { ...scope, filters, fields, first, paths: true };
      const page = await federation.search(request, { signal: execution.signal });
      execution.admit(page, this.disclosure);
      return page.hits;
    };
  }

  /** Runs `ask` after all other resolvers, just before the query starts. */
  last<Value>(ask: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#lastCalls.push(() => resolve(ask()));
      this.result().catch(reject);
    });
  }

  async #run(): Promise<QueryResult> {
    for (const call of this.#lastCalls) call();
    const { text, ...scope } = this.scope;
    const aggregations = Object.fromEntries(this.#wanted);
    // In Arranger, stats ignore the clauses on their own field, and its sliders depend on that. It
    // has no percentiles or tables, so an operation that asks for those gets the engine's default.
    const isAnalysis = [...this.#wanted.values()].some(
      (each) => each.percentiles ?? each.aggregations,
    );
    const request = {
      ...scope,
      aggregations,
      include_missing: this.given.include_missing ?? undefined,
      aggregations_filter_themselves:
        this.given.aggregations_filter_themselves ?? (isAnalysis ? undefined : false),
    };
    const call = { signal: this.execution.signal };
    const result = await (text === undefined
      ? this.federation.query(request, call)
      : this.federation.search({ ...request, text, first: 0 }, call));
    this.execution.admit(result, this.disclosure);
    return result;
  }
}
