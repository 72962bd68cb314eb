export {
  createArrangerFetcher,
  type ArrangerFetcher,
  type FetcherOptions,
  type GraphqlReply,
} from './graphql/fetcher.js';
export { createSchema, type SchemaOptions } from './graphql/schema.js';
export type { NetworkStatus } from './shortfall.js';
