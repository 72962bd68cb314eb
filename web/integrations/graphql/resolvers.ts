// The root fields. Each returns an object whose methods resolve the fields below it.
import type { GraphQLResolveInfo } from 'graphql';
import type { QueryResult } from '../../types/counts.js';
import { CrosstallyError } from '../../client/errors.js';
import type { Federation } from '../../client/federation.js';
import type { SearchRequest } from '../../types/search.js';
import { shortfallOf } from '../shortfall.js';
import { aggregationsOf } from './aggregations.js';
import { Batch, type FacetArguments } from './batch.js';
import type { Field } from './catalogue.js';
import { connectionOf, withClauses, type SearchArguments } from './connection.js';
import { arrangerNode, atMostOf, undisclosed } from './execution.js';
import type { Disclosure, Execution } from './execution.js';
import { filterReader, type FilterReader } from './filters.js';
import { hitsOf, type HitsArguments } from './hits.js';
import { Selection } from './selection.js';
import { separateText } from './words.js';

interface CountArguments extends FacetArguments {
  count?: string | null;
  filters?: unknown;
  nodesFilter?: string[] | null;
}

export class Resolvers {
  readonly #readFilters: FilterReader;

  constructor(
    private readonly federation: Federation,
    private readonly fields: Field[],
    private readonly configs: object,
    private readonly documentType: string,
  ) {
    this.#readFilters = filterReader(fields);
  }

  document(execution: Execution): object {
    return {
      configs: this.configs,
      aggregations: (given: CountArguments) =>
        aggregationsOf(this.fields, this.#counts(given, execution)),
      hits: (given: CountArguments & HitsArguments, _: unknown, info: GraphQLResolveInfo) => {
        const selection = new Selection(info);
        if (!selection.has('edges')) {
          const batch = this.#counts(given, execution);
          return { total: async () => (await batch.result()).total };
        }
        const scope = { count: given.count, ...this.#matching(given) };
        return hitsOf(given, selection.under('edges'), this.fields, (request) =>
          this.#page({ ...request, ...scope }, execution, undisclosed),
        );
      },
    };
  }

  network(given: CountArguments, execution: Execution): object {
    const batch = this.#counts(given, execution);
    const select = (read: (result: QueryResult) => unknown, shows?: keyof Disclosure) => () => {
      if (shows) batch.disclosure[shows] = true;
      return batch.result().then(read);
    };
    return {
      aggregations: () => aggregationsOf(this.fields, batch),
      atMost: select((result) => atMostOf(result.total, result)),
      causes: select(causesOf),
      complete: select(({ complete }) => complete, 'failures'),
      exact: select((result) => shortfallOf(result) === undefined, 'exactness'),
      nodes: select(({ nodes }) => nodes.map(arrangerNode), 'failures'),
      total: select(({ total }) => total),
      undecided: select(({ undecided }) => undecided),
    };
  }

  async search(
    given: SearchArguments,
    execution: Execution,
    selection: Selection,
  ): Promise<object> {
    const { index, text, nodesFilter, orderBy, fields, first, after, last, before } = given;
    if ((index ?? this.documentType) !== this.documentType) {
      throw new CrosstallyError('invalid_request', `The only index is "${this.documentType}".`);
    }
    const scope = {
      count: given.count,
      text,
      nodesFilter,
      filters: withClauses(this.#readFilters(given.filters), given),
    };
    const page = await this.#page(
      { ...scope, orderBy, fields, first, after, last, before },
      execution,
      {
        failures: selection.has('complete') || selection.has('sources'),
        exactness: selection.has('exact'),
      },
    );
    const aggregations = (options: FacetArguments) => {
      const batch = new Batch(this.federation, execution, scope, options);
      // These counts are a call of their own. If only it fails, the page's status will not show that.
      batch.disclosure.failures = !page.complete;
      return aggregationsOf(this.fields, batch);
    };
    return { ...connectionOf(page), aggregations };
  }

  #matching({ filters }: CountArguments) {
    return separateText(this.#readFilters(filters), this.fields);
  }

  #counts(given: CountArguments, execution: Execution): Batch {
    const { count, nodesFilter } = given;
    const scope = { count, nodesFilter, ...this.#matching(given) };
    return new Batch(this.federation, execution, scope, given);
  }

  async #page(request: SearchRequest, execution: Execution, disclosure: Disclosure) {
    const page = await this.federation.search(request, { signal: execution.signal });
    execution.admit(page, disclosure);
    return page;
  }
}

function causesOf(result: QueryResult) {
  const all = [result, ...Object.values(result.aggregations)].flatMap(({ causes = [] }) => causes);
  return [...new Map(all.map((cause) => [`${cause.code} ${cause.nodeId}`, cause])).values()];
}
