export type ErrorCode =
  | 'invalid_config'
  | 'invalid_request'
  | 'invalid_headers'
  | 'unknown_field'
  /** From `fields()`, when no node could be discovered. The message says why for each. */
  | 'no_fields'
  /** From `crosstally/instantsearch`, in place of counts that the page would show as whole. */
  | 'incomplete'
  /** From `crosstally/local`: a file or event that is faulty or too large, a question that an index
   * cannot answer, a write that OpenSearch did not take, and an event source that gave up. */
  | 'invalid_data'
  | 'too_large'
  | 'unknown_entity'
  | 'unsupported'
  | 'write_failed'
  | 'stream_failed'
  | 'closed'
  /** The engine trapped, as when it runs out of memory. Create a new federation. */
  | 'engine_failed';

/** A mistake of the caller's. A node's failures are in its status, and reject nothing. */
export class CrosstallyError extends Error {
  override readonly name = 'CrosstallyError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

export const messageOf = (cause: unknown): string =>
  cause instanceof Error ? cause.message : String(cause);
