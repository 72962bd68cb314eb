// What resolvers do with an answer that falls short.
import { GraphQLError } from 'graphql';
import type { NodeStatus, UpperBound } from '../../types/counts.js';
import { hasFailed, shortfallOf, type Outcome } from '../shortfall.js';

/** What an operation selects beside its counts, from which its client can tell that they fall short. */
export interface Disclosure {
  /** `complete`, or the status of the nodes. */
  failures: boolean;
  /** `exact`, which is false for any shortfall. */
  exactness: boolean;
}

export const undisclosed: Readonly<Disclosure> = { failures: false, exactness: false };

/**
 * The context of one operation. A GraphQL field has either a value or an error, never both. The
 * fetcher gets round that by adding errors to the reply afterwards, so only it allows partial counts.
 */
export class Execution {
  readonly shortfalls: GraphQLError[] = [];
  readonly outcomes: Outcome[] = [];

  constructor(
    readonly signal?: AbortSignal,
    readonly allowsPartial = false,
  ) {}

  /** Any other server's context allows no partial counts. */
  static of(context: unknown): Execution {
    return context instanceof Execution ? context : new Execution();
  }

  /** Throws for a shortfall that the client could not learn of. */
  admit(outcome: Outcome, { failures, exactness }: Disclosure): void {
    this.outcomes.push(outcome);
    const message = shortfallOf(outcome);
    if (message === undefined) return;
    const code = outcome.complete ? 'INEXACT' : 'INCOMPLETE';
    const error = new GraphQLError(message, { extensions: { code, nodes: outcome.nodes } });
    const isDisclosed = exactness || (failures && !outcome.complete);
    if (!this.allowsPartial && !isDisclosed) throw error;
    this.shortfalls.push(error);
  }
}

/** GraphQL has no absent members, so the upper bound of an exact count is that count. */
export const atMostOf = (count: number, { atMost = count }: UpperBound): number | null => atMost;

/** Arranger knows two statuses, and calls a node that `nodesFilter` left out OK. */
export const arrangerNode = (node: NodeStatus): object => ({
  ...node,
  atMost: atMostOf(node.hits, node),
  status: hasFailed(node) ? 'ERROR' : 'OK',
  errors: hasFailed(node) ? node.errors : '',
});
