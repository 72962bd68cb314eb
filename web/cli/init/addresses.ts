// The node settings that a URL may stand for, likeliest first. The engine then tries each.
import type { NodeSettings } from 'crosstally';
import { fail } from '../failure.js';
import { listed } from '../output/words.js';

export type Address = Omit<NodeSettings, 'displayName'>;

export const dataExtension = /\.(csv|tsv|tab|txt|json|jsonl|ndjson|xlsx|parquet)(\.gz)?$/i;
const couchbaseIndex = /^(.*)\/api(?:\/bucket\/([^/]+)\/scope\/([^/]+))?\/index\/([^/]+)/;

/** A production Arranger does not say what its type is called. */
const usualDocumentTypes = ['file', 'donor', 'participant', 'specimen', 'sample', 'record'];

const rootFields = '{__schema{queryType{fields{name type{fields{name}}}}}}';

interface Root {
  name: string;
  type: { fields: { name: string }[] | null };
}

interface Introspection {
  documentType?: unknown;
  data?: {
    __schema?: {
      queryType: { fields: Root[] };
    };
  };
}

/** Gives the JSON at a URL of the node, or nothing. */
export type Ask = (url: URL, body?: object) => Promise<Introspection | undefined>;

function refuseSeveral(types: string[], url: URL): void {
  if (types.length > 1)
    fail(`It serves ${listed(types)}. Choose one, as in ${url.href}#${types[0] ?? ''}.`);
}

async function documentTypesAt(url: URL, roots: Root[], ask: Ask): Promise<string[]> {
  const offers = ({ type }: Root, name: string) =>
    type.fields?.some((field) => field.name === name);
  const types = roots
    .filter((root) => root.name !== 'sets' && offers(root, 'hits') && offers(root, 'aggregations'))
    .map(({ name }) => name);
  refuseSeveral(types, url);
  if (types.length > 0) return types;
  const described = (await ask(new URL('introspection', url)))?.documentType;
  return typeof described === 'string' ? [described] : usualDocumentTypes;
}

export async function* addressesFor(given: URL, ask: Ask): AsyncGenerator<Address> {
  const url = new URL(given);
  url.hash = '';
  const path = url.pathname.replace(/\/(_search|_mapping)?\/?$/, '');
  const at = (pathname: string) => new URL(url.origin + pathname + url.search);

  if (dataExtension.test(path)) {
    yield { kind: 'local', dataUrl: url.href };
    return;
  }
  const [, base, bucket, scope, index] = couchbaseIndex.exec(path) ?? [];
  if (index) yield { kind: 'couchbase', url: url.origin + (base ?? ''), index, bucket, scope };

  const isEndpoint = path.endsWith('/graphql');
  const cut = path.lastIndexOf('/');
  if (!isEndpoint && !given.hash && path !== '') {
    const index = decodeURIComponent(path.slice(cut + 1));
    yield { kind: 'opensearch', url: url.origin + path.slice(0, cut), index };
  }
  const endpoint = at(isEndpoint ? path : `${path}/graphql`);
  const roots =
    (await ask(endpoint, { query: rootFields }))?.data?.__schema?.queryType.fields ?? [];
  const chosen = given.hash ? [given.hash.slice(1)] : undefined;
  const guppyIndices = roots.find(({ name }) => name === '_aggregation')?.type.fields;
  if (guppyIndices) {
    const indices = chosen ?? guppyIndices.map(({ name }) => name);
    refuseSeveral(indices, endpoint);
    yield { kind: 'guppy', url: endpoint.href, index: indices[0] };
    return;
  }
  const types = chosen ?? (await documentTypesAt(endpoint, roots, ask));
  for (const documentType of types) yield { graphqlUrl: endpoint.href, documentType };
}
