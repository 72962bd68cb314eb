// How much one request, and one client, may ask of a node. docs/serve.md states these limits.
import { GraphQLError, Kind } from 'graphql';
import type { DocumentNode, FragmentDefinitionNode, GraphQLResolveInfo } from 'graphql';
import type { SelectionSetNode } from 'graphql';

export const mostBodyBytes = 4 << 20;
export const mostTokens = 50_000;
export const mostRanges = 200;
export const mostHits = 10_000;
const mostDepth = 20;
const mostSelections = 3_000;
const mostValues = 2_000_000;
const longestCountingMs = 10_000;

const refusal = (what: string) => new GraphQLError(`The request passes the limit of ${what}.`);

type Fragments = Record<string, FragmentDefinitionNode | undefined>;

/** The selections under these, with each fragment written out. Throws past a limit. */
function sizeOf(parents: readonly { selectionSet?: SelectionSetNode }[], fragments: Fragments) {
  let size = 0;
  function add(set: SelectionSetNode | undefined, depth: number) {
    for (const selection of set?.selections ?? []) {
      if (depth > mostDepth) throw refusal(`${mostDepth} levels`);
      if (++size > mostSelections) throw refusal(`${mostSelections} selections`);
      const inner =
        selection.kind === Kind.FRAGMENT_SPREAD ? fragments[selection.name.value] : selection;
      add(inner?.selectionSet, depth + 1);
    }
  }
  for (const { selectionSet } of parents) add(selectionSet, 1);
  return size;
}

/** Comes before validation, whose time grows with the square of a document's size. */
export function checkSize({ definitions }: DocumentNode): void {
  const fragments = definitions.filter((each) => each.kind === Kind.FRAGMENT_DEFINITION);
  const operations = definitions.filter((each) => each.kind === Kind.OPERATION_DEFINITION);
  const byName = Object.fromEntries(fragments.map((each) => [each.name.value, each]));
  sizeOf([...operations, ...fragments], byName);
}

/** What is left to one request as it runs. */
export class Allowance {
  readonly #deadline = performance.now() + longestCountingMs;
  #values = mostValues;

  checkTime(): void {
    if (performance.now() > this.#deadline) throw refusal(`${longestCountingMs / 1000} seconds`);
  }

  /** Pays for a list before GraphQL writes it out. */
  take<Item>(list: Item[], { fieldNodes, fragments }: GraphQLResolveInfo): Item[] {
    this.#values -= list.length * sizeOf(fieldNodes, fragments);
    if (this.#values < 0) throw refusal(`${mostValues} values in a reply`);
    return list;
  }
}

const minuteMs = 60_000;

/** Gives a function that counts a client's request, and says how many seconds it must wait. */
export function createRateLimit(perMinute: number): (client: string) => number {
  const requests = new Map<string, number>();
  let resetAt = 0;
  return (client) => {
    const now = performance.now();
    if (now >= resetAt) {
      requests.clear();
      resetAt = now + minuteMs;
    }
    const count = (requests.get(client) ?? 0) + 1;
    requests.set(client, count);
    return count > perMinute ? Math.ceil((resetAt - now) / 1000) : 0;
  };
}
