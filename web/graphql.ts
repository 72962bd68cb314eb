export {
  createArrangerFetcher,
  type ArrangerFetcher,
  type FetcherOptions,
  type GraphqlReply,
} from './integrations/graphql/fetcher.js';
export { createSchema, type SchemaOptions } from './integrations/graphql/schema.js';
export type { NetworkStatus } from './integrations/shortfall.js';
