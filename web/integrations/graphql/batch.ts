// Gathers what the resolvers under one field ask for into one query, so that its numbers agree.
import type { Aggregation, AggregationOptions, QueryResult } from '../../types/counts.js';
import type { Sqon } from '../../types/sqon.js';
import { undisclosed, type Disclosure, type Execution } from './execution.js';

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
    private readonly execution: Execution,
    private readonly count: (
      aggregations: Record<string, AggregationOptions>,
      call: { signal?: AbortSignal },
      further?: Sqon | null,
    ) => Promise<QueryResult>,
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
    return new Batch(this.execution, (wanted, call) => this.count(wanted, call, further));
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
    const { signal } = this.execution;
    const result = await this.count(Object.fromEntries(this.#wanted), { signal });
    this.execution.admit(result, this.disclosure);
    return result;
  }
}
