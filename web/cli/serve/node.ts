// One version of a file as an Arranger node: its schema, and the answer to an operation.
import { buildSchema, executeSync, GraphQLError, parse, validate } from 'graphql';
import type { DocumentNode, ExecutionResult, GraphQLResolveInfo, GraphQLSchema } from 'graphql';
import type { RequestParams } from 'graphql-http';
import { LRUCache } from 'lru-cache';
import { dotted } from '../../filters/field-names.js';
import { nameFields, type Field } from '../../integrations/graphql/catalogue.js';
import { configsOf, configsTypes } from '../../integrations/graphql/configs.js';
import { recordTypes, type HitsArguments } from '../../integrations/graphql/hits.js';
import { sortTypes } from '../../integrations/graphql/sort.js';
import type { LoadSource } from '../../local/types.js';
import { fail } from '../failure.js';
import { aggregationFields, aggregationOf, aggregationTypes } from './aggregations.js';
import type { AggregationArguments } from './aggregations.js';
import { Counter, digestOf, type Ask, type CounterOptions } from './counter.js';
import { edgesOf } from './edges.js';
import { Allowance, checkSize, mostTokens } from './limits.js';

export interface NodeOptions extends Partial<CounterOptions> {
  documentType?: string;
}

const usualThreshold = 5;
const rememberedQueryBytes = 256 << 10;
const rememberedReplyBytes = 2 << 20;

const typesOf = (fields: Field[], type: string) => `
  scalar JSON
  schema { query: Root }
  type Root { ${type}: ${type} }
  type ${type} {
    aggregations(
      filters: JSON, include_missing: Boolean, aggregations_filter_themselves: Boolean
    ): ${type}Aggregations
    configs: Configs
    hits(
      filters: JSON, first: Int, offset: Int, searchAfter: JSON, sort: [Sort], trackTotalHits: Boolean
    ): ${type}Connection
  }
  type ${type}Aggregations { ${aggregationFields(fields)} }
  type ${type}Connection { edges: [${type}Edge], total: Int }
  type ${type}Edge { node: ${type}Node, searchAfter: JSON }
  ${recordTypes(fields, type)}
  ${aggregationTypes}
  ${configsTypes}
  ${sortTypes}`;

export class ServedNode {
  readonly #fields: Field[];
  readonly #schema: GraphQLSchema;
  readonly #root: object;
  readonly #extensions: Record<string, unknown>;
  /** Queries that have been parsed and found valid. */
  readonly #documents = new LRUCache<string, DocumentNode>({
    maxSize: rememberedQueryBytes,
    sizeCalculation: (_, query) => query.length,
  });
  /** Every visitor's first view is the same request. */
  readonly #replies = new LRUCache<string, string>({
    maxSize: rememberedReplyBytes,
    sizeCalculation: (json) => json.length,
  });

  constructor(
    readonly counter: Counter,
    readonly rules: Pick<CounterOptions, 'below' | 'roundTo' | 'records'>,
    documentType: string,
  ) {
    const fields = nameFields(counter.offer.fields.map((field) => ({ ...field, nodes: [] })));
    this.#fields = fields;
    // Arranger's components filter by the GraphQL name.
    counter.nameFields([
      ...fields.map(({ graphqlName, name }): [string, string] => [dotted(graphqlName), name]),
      ...fields.map(({ listedName, name }): [string, string] => [dotted(listedName), name]),
      ...fields.map(({ listedName, name }): [string, string] => [listedName, name]),
    ]);
    this.#schema = buildSchema(typesOf(fields, documentType));
    this.#root = { [documentType]: this.#resolvers() };
    this.#extensions = this.#describeRules();
  }

  /** `hasRun` is false if the request was refused whole. */
  answer(request: RequestParams): { json: string; hasRun: boolean } {
    let result: ExecutionResult;
    let key = '';
    try {
      key = digestOf(JSON.stringify(request));
      const known = this.#replies.get(key);
      if (known !== undefined) return { json: known, hasRun: true };
      result = this.#execute(request);
    } catch (cause) {
      // Reading a query or its variables recurses.
      const error =
        cause instanceof RangeError ? new GraphQLError('The request is too deep.') : cause;
      if (!(error instanceof GraphQLError)) throw cause;
      result = { errors: [error] };
    }
    const json = JSON.stringify({ ...result, extensions: this.#extensions });
    if (!result.errors) this.#replies.set(key, json);
    return { json, hasRun: result.data !== undefined };
  }

  #execute({ query, variables, operationName }: RequestParams): ExecutionResult {
    let document = this.#documents.get(query);
    if (!document) {
      document = parse(query, { maxLexicalTokens: mostTokens });
      checkSize(document);
      const errors = validate(this.#schema, document);
      if (errors.length > 0) return { errors };
      this.#documents.set(query, document);
    }
    return executeSync({
      schema: this.#schema,
      document,
      operationName,
      variableValues: variables,
      rootValue: this.#root,
      contextValue: new Allowance(),
    });
  }

  /** A filter that is refused once is not read again for each field. */
  #under(filters: unknown, allowance: Allowance): Ask {
    const ask = this.counter.under(filters);
    const timed: Ask = (measure, question) => {
      allowance.checkTime();
      return ask(measure, question);
    };
    timed('total', {});
    return timed;
  }

  #resolvers(): object {
    const fields = this.#fields;
    type Filtered<Given> = Given & { filters?: unknown };
    // A prototype, so that a request pays nothing for the fields that it leaves out.
    const aggregations = Object.fromEntries(
      fields.map((field) => [
        field.graphqlName,
        function (this: { $ask: Ask; $given: AggregationArguments }) {
          return aggregationOf(field, this.$ask, this.$given);
        },
      ]),
    );
    return {
      configs: configsOf(fields, {}),
      aggregations: (given: Filtered<AggregationArguments>, allowance: Allowance): object =>
        Object.assign(Object.create(aggregations) as object, {
          $ask: this.#under(given.filters, allowance),
          $given: given,
        }),
      hits: (given: Filtered<HitsArguments>, allowance: Allowance) => {
        const ask = this.#under(given.filters, allowance);
        return {
          total: () => ask('total', {}).count,
          edges: (_: unknown, __: unknown, info: GraphQLResolveInfo) =>
            edgesOf(given, fields, ask, [allowance, info]),
        };
      },
    };
  }

  /** wasm/kinds/arranger/served.cpp reads these. */
  #describeRules(): Record<string, unknown> {
    const { below, roundTo } = this.rules;
    const { person, hiddenAtMost } = this.counter.offer;
    const masking = { ...(below > 1 && { below }), ...(roundTo > 1 && { roundTo }) };
    return {
      ...(Object.keys(masking).length > 0 && { masking }),
      crosstally: {
        hiddenAtMost,
        person: this.#fields.find(({ name }) => name === person)?.listedName,
        lists: this.#fields.filter(({ hasLists }) => hasLists).map(({ listedName }) => listedName),
      },
    };
  }
}

/** Unless it gives its records, a node hides counts under 5 and rounds the rest to 5. */
export async function loadNode(source: LoadSource, options: NodeOptions = {}): Promise<ServedNode> {
  const { documentType = 'file', records = false, ...rest } = options;
  const { below = records ? 0 : usualThreshold, roundTo = records ? 1 : usualThreshold } = rest;
  if (records && (below > 1 || roundTo > 1)) {
    fail('A node that gives its records cannot hide or round counts: anyone could count them.');
  }
  const rules = { below, roundTo, records };
  const counter = await Counter.load(source, { ...rest, ...rules });
  if (counter.loaded.rows === 0) fail('The file has no records.');
  if (counter.offer.fields.length === 0) fail('The file has no field that can be offered.');
  return new ServedNode(counter, rules, documentType);
}
