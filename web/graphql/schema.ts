// The schema: Arranger's `network` and document type over one federation.
import { buildSchema, type GraphQLSchema } from 'graphql';
import type { FieldInfo, QueryRequest } from '../counts.js';
import { CrosstallyError } from '../errors.js';
import type { Federation } from '../federation.js';
import { aggregationFields, aggregationsOf, aggregationTypes } from './aggregations.js';
import { Batch } from './batch.js';
import { nameFields, type Field } from './catalogue.js';
import { configsOf, configsTypes, type Layout } from './configs.js';
import { arrangerNode, Execution, worstStatuses } from './execution.js';
import { filterReader } from './filters.js';

export interface SchemaOptions extends Layout {
  /** The name of the root field that stands for one Arranger server. `file` by default. */
  documentType?: string;
}

interface CountArguments {
  filters?: unknown;
  nodesFilter?: string[] | null;
  include_missing?: boolean | null;
  aggregations_filter_themselves?: boolean | null;
}

const countArguments =
  'filters: JSON, include_missing: Boolean, aggregations_filter_themselves: Boolean';

const typesOf = (fields: Field[], type: string) => `
  scalar JSON
  schema { query: Root }
  type Root {
    ${type}: ${type}
    network(${countArguments}, nodesFilter: [String]): Network
  }
  type ${type} {
    aggregations(${countArguments}): ${type}Aggregations
    configs: Configs
    hits(filters: JSON, first: Int): ${type}Connection
  }
  type ${type}Connection { total: Float! }
  type ${type}Aggregations { ${aggregationFields(fields)} }
  type Network { aggregations: ${type}Aggregations, complete: Boolean!, nodes: [NetworkNode!]! }
  type NetworkNode {
    errors: String!, hits: Float!, missingFields: [String!]!, name: String!, nodeId: String!
    reason: String, status: String!
  }
  ${aggregationTypes}
  ${configsTypes}`;

export function documentTypeOf({ documentType = 'file' }: SchemaOptions): string {
  if (/^(?!__|network$|search$)[A-Za-z_]\w*$/.test(documentType)) return documentType;
  throw new CrosstallyError(
    'invalid_config',
    'documentType must be a GraphQL name other than "network" and "search", such as "file".',
  );
}

export function schemaFor(
  federation: Federation,
  discovered: readonly FieldInfo[],
  options: SchemaOptions,
): GraphQLSchema {
  const documentType = documentTypeOf(options);
  const fields = nameFields(discovered);
  const configs = configsOf(fields, options);
  const readFilters = filterReader(fields);

  function batchFor(given: CountArguments, context: unknown): Batch {
    const request: QueryRequest = {
      filters: readFilters(given.filters),
      nodesFilter: given.nodesFilter,
      include_missing: given.include_missing ?? undefined,
      aggregations_filter_themselves: given.aggregations_filter_themselves ?? undefined,
    };
    return new Batch(federation, request, Execution.of(context));
  }

  const roots: Record<string, (given: never, context: unknown) => unknown> = {
    [documentType]: (_, context) => ({
      configs,
      aggregations: (given: CountArguments) => aggregationsOf(fields, batchFor(given, context)),
      hits(given: CountArguments) {
        const batch = batchFor(given, context);
        return { total: () => batch.total() };
      },
    }),

    network(given: CountArguments, context) {
      const batch = batchFor(given, context);
      const disclosed = () => {
        batch.selectsStatus = true;
        return batch.results();
      };
      return {
        aggregations: () => aggregationsOf(fields, batch),
        complete: async () => (await disclosed()).every(({ complete }) => complete),
        nodes: async () => worstStatuses(await disclosed()).map(arrangerNode),
      };
    },
  };

  const schema = buildSchema(typesOf(fields, documentType));
  for (const field of Object.values(schema.getQueryType()?.getFields() ?? {})) {
    field.resolve = (_, given, context) => roots[field.name]?.(given as never, context);
  }
  return schema;
}

/**
 * An executable schema of the fields that the network has now. Counts that miss a node are an
 * error, unless the operation selects the nodes' status beside them.
 */
export async function createSchema(
  federation: Federation,
  options: SchemaOptions = {},
): Promise<GraphQLSchema> {
  return schemaFor(federation, await federation.fields(), options);
}
