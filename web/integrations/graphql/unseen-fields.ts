// A page goes on asking for the fields of a node that has gone down. They are read from the
// operation, since remembering them would show one user's fields to the next.
import { Kind, NoFragmentCyclesRule, validate } from 'graphql';
import type { DocumentNode, GraphQLSchema } from 'graphql';
import type { FieldInfo } from '../../types/counts.js';
import { dotted } from '../../filters/field-names.js';
import { nameFields } from './catalogue.js';
import { Selection } from './selection.js';

const numericMembers = ['histogram', 'missing', 'not_available', 'range', 'stats'];

/** The fields that the document counts or shows, other than those `found`, which `schema` has. */
export function unseenFields(
  document: DocumentNode,
  schema: GraphQLSchema,
  found: FieldInfo[],
  documentType: string,
): FieldInfo[] {
  if (validate(schema, document, [NoFragmentCyclesRule]).length > 0) return [];
  const fragments = document.definitions.filter((each) => each.kind === Kind.FRAGMENT_DEFINITION);
  const root = new Selection(
    { fragments: Object.fromEntries(fragments.map((each) => [each.name.value, each])) },
    document.definitions.filter((each) => each.kind === Kind.OPERATION_DEFINITION),
  );
  const known = nameFields(found);
  const counted = new Set(known.map(({ graphqlName }) => graphqlName));
  const shown = new Set(['id', 'nodeId', 'score', ...known.map(({ recordPath }) => recordPath)]);

  const types = new Map<string, FieldInfo['type']>();
  for (const path of root.under(documentType).under('hits').under('edges').under('node').leaves()) {
    if (!shown.has(path) && !path.endsWith('__typename')) types.set(path, 'keyword');
  }
  for (const parent of [documentType, 'network', 'search']) {
    const aggregations = root.under(parent).under('aggregations');
    for (const name of aggregations.names()) {
      if (counted.has(name) || name === '__typename' || types.get(dotted(name)) === 'number')
        continue;
      const asked = aggregations.under(name);
      types.set(
        dotted(name),
        numericMembers.some((each) => asked.has(each)) ? 'number' : 'keyword',
      );
    }
  }
  return [...types].map(([name, type]) => ({ name, type, nodes: [] }));
}
