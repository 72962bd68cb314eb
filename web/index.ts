export {
  createFederation,
  type Federation,
  type NodeFilters,
  type Usage,
} from './client/federation.js';
export { CrosstallyError, type ErrorCode } from './client/errors.js';
export {
  createQueryStore,
  createSearchStore,
  type Store,
  type StoreState,
} from './client/store.js';
export * from './types/counts.js';
export * from './filters/filter-url.js';
export * from './filters/filters.js';
export { filteredFields, normalizeFilters } from './filters/normalize.js';
export { explainCauses } from './client/causes.js';
export type { HealthListener } from './client/health.js';
export type * from './types/dictionary.js';
export type * from './types/inference.js';
export type * from './types/network.js';
export type * from './types/plan.js';
export type * from './types/search.js';
export type * from './types/sqon.js';
