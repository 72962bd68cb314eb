// What resolvers do with an answer that falls short.
import { GraphQLError } from 'graphql';
import type { NodeStatus } from '../../types/counts.js';
import { hasFailed, shortfallOf, type Outcome } from '../shortfall.js';

/**
 * The context of one operation. GraphQL gives a field either a value or an error, so partial
 * counts can stand only where something adds the errors to the reply afterwards, as the fetcher does.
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
  admit(outcome: Outcome, selectsStatus: boolean): void {
    this.outcomes.push(outcome);
    const message = shortfallOf(outcome);
    if (message === undefined) return;
    const code = outcome.complete ? 'INEXACT' : 'INCOMPLETE';
    const error = new GraphQLError(message, { extensions: { code, nodes: outcome.nodes } });
    if (!this.allowsPartial && (!selectsStatus || outcome.complete)) throw error;
    this.shortfalls.push(error);
  }
}

/** Arranger knows two statuses, and calls a node that `nodesFilter` left out OK. */
export const arrangerNode = (node: NodeStatus): object => ({
  ...node,
  status: hasFailed(node) ? 'ERROR' : 'OK',
  errors: hasFailed(node) ? node.errors : '',
});
