// The schema: Arranger's `network` and document type, and `search`, over one federation.
import { buildSchema, type GraphQLFieldResolver, type GraphQLSchema } from 'graphql';
import type { FieldInfo } from '../../types/counts.js';
import { CrosstallyError } from '../../client/errors.js';
import type { Federation } from '../../client/federation.js';
import { aggregationFields, aggregationTypes } from './aggregations.js';
import { nameFields, type Field } from './catalogue.js';
import { configsOf, configsTypes, type Layout } from './configs.js';
import { searchArguments, searchTypes } from './connection.js';
import { Execution } from './execution.js';
import { hitsArguments, hitsTypes } from './hits.js';
import { Resolvers } from './resolvers.js';
import { Selection } from './selection.js';

export interface SchemaOptions extends Layout {
  /** The name of the root field that stands for one Arranger server. `file` by default. */
  documentType?: string;
}

const countArguments =
  'count: String, filters: JSON, include_missing: Boolean, aggregations_filter_themselves: Boolean';

const typesOf = (fields: Field[], type: string) => `
  scalar JSON
  schema { query: Root }
  type Root {
    ${type}: ${type}
    network(${countArguments}, nodesFilter: [String]): Network
    search(${searchArguments}): SearchConnection!
  }
  type ${type} {
    aggregations(${countArguments}): ${type}Aggregations
    configs: Configs
    hits(${hitsArguments}): ${type}Connection
  }
  type ${type}Aggregations { ${aggregationFields(fields)} }
  type Network {
    aggregations: ${type}Aggregations
    "The most that the total can be: the total if that is exact, and null if there is no bound."
    atMost: Float
    "Why some count is not exact."
    causes: [Cause!]!
    "Every node answered in full."
    complete: Boolean!
    "The total and all selected aggregations are exact."
    exact: Boolean!
    nodes: [NetworkNode!]!
    total: Float!
    "Records whose match depends on a field that their node lacks."
    undecided: Float!
  }
  type Cause { code: String!, nodeId: String! }
  type NetworkNode {
    "When the node counted, in milliseconds since 1970."
    asOf: Float
    atMost: Float, errors: String!, hits: Float!, missingFields: [String!]!, name: String!
    nodeId: String!, reason: String, status: String!
  }
  ${aggregationTypes}
  ${configsTypes}
  ${hitsTypes(fields, type)}
  ${searchTypes(type)}`;

export function documentTypeOf({ documentType = 'file' }: SchemaOptions): string {
  if (/^(?!__|network$|search$)[A-Za-z_]\w*$/.test(documentType)) return documentType;
  throw new CrosstallyError(
    'invalid_config',
    'documentType must be a GraphQL name other than "network" and "search", such as "file".',
  );
}

/** `unseen` fields can be asked for too, but are no part of `configs`. */
export function schemaFor(
  federation: Federation,
  discovered: readonly FieldInfo[],
  options: SchemaOptions,
  unseen: readonly FieldInfo[] = [],
): GraphQLSchema {
  const documentType = documentTypeOf(options);
  const fields = nameFields([...discovered, ...unseen]);
  const configs = configsOf(nameFields(discovered), options);
  const resolvers = new Resolvers(federation, fields, configs, documentType);
  const resolve: GraphQLFieldResolver<unknown, unknown, object> = (_, given, context, info) => {
    const execution = Execution.of(context);
    if (info.fieldName === documentType) return resolvers.document(execution);
    if (info.fieldName === 'network') return resolvers.network(given, execution);
    return resolvers.search(given, execution, new Selection(info));
  };
  const schema = buildSchema(typesOf(fields, documentType));
  for (const field of Object.values(schema.getQueryType()?.getFields() ?? {}))
    field.resolve = resolve;
  return schema;
}

/**
 * An executable schema of the fields that the network has now. Counts that are not exact are
 * an error, unless the operation also selects a field that says so, such as `exact`.
 */
export async function createSchema(
  federation: Federation,
  options: SchemaOptions = {},
): Promise<GraphQLSchema> {
  return schemaFor(federation, await federation.fields(), options);
}
