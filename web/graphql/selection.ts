// Looks ahead at what an operation selects, so that nodes are asked for no more.
import { Kind, type FieldNode, type GraphQLResolveInfo, type SelectionSetNode } from 'graphql';

export class Selection {
  readonly #children = new Map<string, FieldNode[]>();

  /** Directives are not applied: a skipped field is fetched, and then left out. */
  constructor(
    private readonly info: GraphQLResolveInfo,
    parents: readonly FieldNode[] = info.fieldNodes,
  ) {
    // A set is iterated as it grows, and takes each fragment once.
    const sets = new Set<SelectionSetNode | undefined>(parents.map((node) => node.selectionSet));
    for (const set of sets) {
      for (const node of set?.selections ?? []) {
        if (node.kind === Kind.FRAGMENT_SPREAD)
          sets.add(info.fragments[node.name.value]?.selectionSet);
        else if (node.kind === Kind.INLINE_FRAGMENT) sets.add(node.selectionSet);
        else if (!this.#children.get(node.name.value)?.push(node))
          this.#children.set(node.name.value, [node]);
      }
    }
  }

  has(name: string): boolean {
    return this.#children.has(name);
  }

  under(name: string): Selection {
    return new Selection(this.info, this.#children.get(name) ?? []);
  }

  /** The dotted paths of the fields that have none below them. */
  leaves(): string[] {
    return [...this.#children].flatMap(([name, nodes]) =>
      nodes[0]?.selectionSet
        ? this.under(name)
            .leaves()
            .map((path) => `${name}.${path}`)
        : name,
    );
  }
}
