// Looks ahead at what an operation selects, so that nodes are asked for no more.
import { getDirectiveValues, GraphQLIncludeDirective, GraphQLSkipDirective, Kind } from 'graphql';
import type { FieldNode, GraphQLResolveInfo, SelectionNode, SelectionSetNode } from 'graphql';

/** Without `variableValues`, directives are not applied. */
type Scope = Pick<GraphQLResolveInfo, 'fragments'> &
  Partial<Pick<GraphQLResolveInfo, 'variableValues' | 'fieldNodes'>>;

const isSkipped = (node: SelectionNode, { variableValues }: Scope) =>
  variableValues !== undefined &&
  (getDirectiveValues(GraphQLSkipDirective, node, variableValues)?.if === true ||
    getDirectiveValues(GraphQLIncludeDirective, node, variableValues)?.if === false);

export class Selection {
  readonly #children = new Map<string, FieldNode[]>();

  constructor(
    private readonly info: Scope,
    parents: readonly { selectionSet?: SelectionSetNode }[] = info.fieldNodes ?? [],
  ) {
    // A set is iterated as it grows, and takes each fragment once.
    const sets = new Set<SelectionSetNode | undefined>(parents.map((node) => node.selectionSet));
    for (const set of sets) {
      for (const node of set?.selections ?? []) {
        if (isSkipped(node, info)) continue;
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

  names(): string[] {
    return [...this.#children.keys()];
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
