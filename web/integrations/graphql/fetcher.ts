// Answers GraphQL in the page, in the form of Arranger's `customFetcher`.
import { graphql, GraphQLError, parse } from 'graphql';
import type { GraphQLFormattedError, GraphQLSchema } from 'graphql';
import { CrosstallyError, messageOf } from '../../client/errors.js';
import type { Federation } from '../../client/federation.js';
import { statusOf, worstStatuses, type NetworkStatus } from '../shortfall.js';
import { Execution } from './execution.js';
import { documentTypeOf, schemaFor, type SchemaOptions } from './schema.js';
import { TableHold } from './table-hold.js';
import { unseenFields } from './unseen-fields.js';

export interface FetcherOptions extends SchemaOptions {
  /**
   * Whether counts that miss a node are given, with `errors`. By default they are, except to
   * Arranger's components and charts when there is no `onStatus`.
   */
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

interface Request {
  body?: Operation;
  signal?: AbortSignal;
  endpoint?: string;
  endpointTag?: string;
}

/** Failures are in `errors`. It rejects on an abort, and where Arranger's components need that. */
export type ArrangerFetcher = (request: Request) => Promise<GraphqlReply>;

function formatted(error: GraphQLError): GraphQLFormattedError {
  const { originalError } = error;
  const json = error.toJSON();
  if (!(originalError instanceof CrosstallyError)) return json;
  return { ...json, extensions: { code: originalError.code } };
}

/** The schema follows discovery, since nodes come back and users change. */
function schemaSource(federation: Federation, options: SchemaOptions) {
  const documentType = documentTypeOf(options);
  let last: { signature: string; schema: GraphQLSchema } | undefined;
  return async (query: string, signal?: AbortSignal) => {
    const found = await federation.fields({ signal });
    const signature = JSON.stringify(found.map(({ name, type }) => [name, type]));
    if (last?.signature !== signature) {
      last = { signature, schema: schemaFor(federation, found, options) };
    }
    if (new Set(found.flatMap(({ nodes }) => nodes)).size === federation.nodes.length) {
      return last.schema;
    }
    const unseen = unseenFields(parse(query), last.schema, found, documentType);
    return unseen.length > 0 ? schemaFor(federation, found, options, unseen) : last.schema;
  };
}

const nameOf = (operation: Operation | undefined) =>
  operation?.operationName ?? /^\s*query\s+(\w+)/.exec(operation?.query ?? '')?.[1] ?? '';

/** Arranger's components name an endpoint, and its charts their query. Neither shows `errors`. */
const isFromArranger = ({ body, endpoint, endpointTag }: Request) =>
  (endpoint ?? endpointTag) !== undefined || nameOf(body) === 'ChartsQuery';

/**
 * Facets, charts and a table each send their own operation, and one's success says nothing of the
 * others. So a warning stands until the operation of that name next succeeds.
 */
function reporter({ onStatus }: FetcherOptions) {
  const warned = new Map<string, NetworkStatus>();
  return (operation: Operation | undefined, status: NetworkStatus) => {
    if (!onStatus) return;
    const name = nameOf(operation);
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
  const currentSchema = schemaSource(federation, options);
  const report = reporter(options);
  const hold = new TableHold();

  async function execute(body: Operation | undefined, execution: Execution) {
    try {
      if (typeof body?.query !== 'string') {
        throw new CrosstallyError('invalid_request', 'The request must have a body with a query.');
      }
      return await graphql({
        schema: await currentSchema(body.query, execution.signal),
        source: body.query,
        variableValues: body.variables,
        operationName: body.operationName,
        contextValue: execution,
      });
    } catch (cause) {
      if (cause instanceof GraphQLError) return { errors: [cause] };
      return { errors: [new GraphQLError(messageOf(cause), { originalError: cause as Error })] };
    }
  }

  async function attempt({ body, signal }: Request) {
    const [failure] = (await execute(body, new Execution(signal))).errors ?? [];
    if (!failure) return 'answered';
    return formatted(failure).extensions?.code === 'closed' ? 'closed' : 'failed';
  }

  return async (request) => {
    const { body, signal } = request;
    const hidesErrors = isFromArranger(request);
    const allowsPartial = options.allowPartial ?? (!hidesErrors || !!options.onStatus);
    const execution = new Execution(signal, allowsPartial);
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
    const [failure] = result.errors ?? [];
    const isTable = request.endpointTag === 'Arranger-Table';
    if (errors.length === 0 && execution.outcomes.length > 0) hold.noteSuccess(isTable);
    if (failure && isTable && !allowsPartial) {
      await hold.until(() => attempt(request), signal);
      signal?.throwIfAborted();
      throw failure;
    }
    // Facets show a null as zeros and charts crash on it, so they get a rejection. The table gets
    // the null, since after a rejection it would keep its old rows.
    if (failure && hidesErrors && !isTable) throw failure;
    // graphql-js makes objects without a prototype, which clients do not expect of a reply.
    const data = 'data' in result ? { data: structuredClone(result.data) } : {};
    return { ...data, ...(errors.length > 0 && { errors }) };
  };
}
