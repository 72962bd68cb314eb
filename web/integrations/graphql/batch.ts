// Gathers what the resolvers under one field ask for into as few queries as can hold it.
import type { Aggregation, AggregationOptions, QueryResult } from '../../types/counts.js';
import type { Execution } from './execution.js';

type Wanted = Map<string, AggregationOptions>;

/** A query holds one list, one histogram and one set of ranges for each field. */
function conflict(held: AggregationOptions = {}, added: AggregationOptions): boolean {
  return (Object.keys(added) as (keyof AggregationOptions)[]).some(
    (option) => option in held && JSON.stringify(held[option]) !== JSON.stringify(added[option]),
  );
}

/**
 * graphql-js calls every resolver that it can reach before it yields, so the selection is known,
 * with its fragments, aliases and directives applied, a moment after the batch is made.
 */
export class Batch {
  /** The client asked for the nodes' status, and so will see a failure. */
  selectsStatus = false;
  readonly #queries: Wanted[] = [new Map<string, AggregationOptions>()];
  readonly #lastCalls: (() => void)[] = [];
  #results: Promise<QueryResult[]> | undefined;

  constructor(
    private readonly execution: Execution,
    private readonly count: (
      aggregations: Record<string, AggregationOptions>,
      call: { signal?: AbortSignal },
    ) => Promise<QueryResult>,
  ) {}

  results(): Promise<QueryResult[]> {
    return (this.#results ??= Promise.resolve().then(() => this.#run()));
  }

  async total(): Promise<number | undefined> {
    return (await this.results())[0]?.total;
  }

  async ask(field: string, options: AggregationOptions): Promise<Aggregation | undefined> {
    let at = this.#queries.findIndex((wanted) => !conflict(wanted.get(field), options));
    if (at < 0) at = this.#queries.push(new Map()) - 1;
    const wanted = this.#queries[at];
    wanted?.set(field, { ...wanted.get(field), ...options });
    return (await this.results())[at]?.aggregations[field];
  }

  /** Runs `ask` once all other resolvers have had their say. */
  last<Value>(ask: () => Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.#lastCalls.push(() => resolve(ask()));
      this.results().catch(reject);
    });
  }

  async #run(): Promise<QueryResult[]> {
    for (const call of this.#lastCalls) call();
    const { signal } = this.execution;
    const results = await Promise.all(
      this.#queries.map((wanted) => this.count(Object.fromEntries(wanted), { signal })),
    );
    for (const result of results) this.execution.admit(result, this.selectsStatus);
    return results;
  }
}
