// Answers GraphQL in the page, in the form of Arranger's `customFetcher`.
import { graphql, GraphQLError, type GraphQLFormattedError, type GraphQLSchema } from 'graphql';
import type { FieldInfo } from '../counts.js';
import { CrosstallyError, messageOf } from '../errors.js';
import type { Federation } from '../federation.js';
import { statusOf, worstStatuses, type NetworkStatus } from '../shortfall.js';
import { Execution } from './execution.js';
import { documentTypeOf, schemaFor, type SchemaOptions } from './schema.js';

export interface FetcherOptions extends SchemaOptions {
  /** False withholds counts that miss a node. By default they come, with `errors`. */
  allowPartial?: boolean;
  /** Told after each operation. Arranger's components show no `errors`, so you must. */
  onStatus?: (status: NetworkStatus) => void;
}

export interface GraphqlReply {
  data?: Record<string, unknown> | null;
  errors?: GraphQLFormattedError[];
}

interface Operation {
  query: string;
  variables?: Record<string, unknown> | null;
  operationName?: string | null;
}

/** Rejects only when `signal` aborts: any other failure is in `errors`. */
export type ArrangerFetcher = (request: {
  body?: Operation;
  signal?: AbortSignal;
}) => Promise<GraphqlReply>;

function formatted(error: GraphQLError): GraphQLFormattedError {
  const { originalError } = error;
  const json = error.toJSON();
  if (!(originalError instanceof CrosstallyError)) return json;
  return { ...json, extensions: { code: originalError.code } };
}

/** The schema follows discovery, since nodes come back and users change. */
function schemaSource(federation: Federation, options: SchemaOptions) {
  let last: { fields: FieldInfo[]; signature: string; schema: GraphQLSchema } | undefined;
  return async (signal?: AbortSignal) => {
    const found = await federation.fields({ signal });
    const names = new Set(found.map(({ name }) => name));
    const answering = new Set(found.flatMap(({ nodes }) => nodes));
    // A page goes on asking for the fields of a node that has since gone down.
    const stranded = (last?.fields ?? []).filter(
      ({ name, nodes }) => !names.has(name) && !nodes.every((node) => answering.has(node)),
    );
    const fields = [...found, ...stranded];
    const signature = JSON.stringify(fields.map(({ name, type }) => [name, type]));
    const schema =
      last?.signature === signature ? last.schema : schemaFor(federation, fields, options);
    last = { fields, signature, schema };
    return schema;
  };
}

/**
 * Facets, charts and a table each send their own operation, and one's success says nothing of the
 * others. So a warning stands until the operation of that name next succeeds.
 */
function reporter({ onStatus }: FetcherOptions) {
  const warned = new Map<string, NetworkStatus>();
  return (operation: Operation | undefined, status: NetworkStatus) => {
    if (!onStatus) return;
    const name =
      operation?.operationName ?? /^\s*query\s+(\w+)/.exec(operation?.query ?? '')?.[1] ?? '';
    if (status.complete) warned.delete(name);
    else warned.set(name, status);
    const standing = [status, ...warned.values()];
    const warnings = [...new Set(standing.flatMap((each) => each.warnings))];
    onStatus({ complete: warnings.length === 0, warnings, nodes: worstStatuses(standing) });
  };
}

/** Create it once: Arranger's provider fetches everything again when given another function. */
export function createArrangerFetcher(
  federation: Federation,
  options: FetcherOptions = {},
): ArrangerFetcher {
  documentTypeOf(options);
  const currentSchema = schemaSource(federation, options);
  const report = reporter(options);

  async function execute(body: Operation | undefined, execution: Execution) {
    try {
      if (typeof body?.query !== 'string') {
        throw new CrosstallyError('invalid_request', 'The request must have a body with a query.');
      }
      return await graphql({
        schema: await currentSchema(execution.signal),
        source: body.query,
        variableValues: body.variables,
        operationName: body.operationName,
        contextValue: execution,
      });
    } catch (cause) {
      return { errors: [new GraphQLError(messageOf(cause), { originalError: cause as Error })] };
    }
  }

  return async ({ body, signal }) => {
    const execution = new Execution(signal, options.allowPartial ?? true);
    const result = await execute(body, execution);
    signal?.throwIfAborted();

    const all = [...(result.errors ?? []), ...execution.shortfalls];
    const errors = [...new Map(all.map((error) => [error.message, formatted(error)])).values()];
    report(
      body,
      statusOf(
        execution.outcomes,
        errors.map(({ message }) => message),
      ),
    );
    // graphql-js makes objects without a prototype, which clients do not expect of a reply.
    const data = 'data' in result ? { data: structuredClone(result.data) } : {};
    return { ...data, ...(errors.length > 0 && { errors }) };
  };
}
