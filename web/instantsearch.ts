export {
  createSearchClient,
  type SearchClient,
  type SearchClientOptions,
} from './instantsearch/client.js';
export type { SearchParameters } from './instantsearch/request.js';
export type { NetworkStatus } from './shortfall.js';
