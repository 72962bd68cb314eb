export { CrosstallyError } from './client/errors.js';
export { applyEvents } from './local/events.js';
export { createLocalIndex, type LocalIndex } from './local/local-index.js';
export {
  createOpenSearchWriter,
  type OpenSearchWriter,
  type OpenSearchWriterOptions,
} from './local/opensearch-writer.js';
export type * from './local/types.js';
