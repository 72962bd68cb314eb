export {
  createSearchClient,
  type SearchClient,
  type SearchClientOptions,
} from './integrations/instantsearch/client.js';
export type { SearchParameters } from './integrations/instantsearch/request.js';
export type { NetworkStatus } from './integrations/shortfall.js';
