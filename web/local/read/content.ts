import { CrosstallyError } from '../../client/errors.js';
import type { LoadOptions } from '../types.js';

/** A part of a source, in the form that the engine reads. No step holds all of a large file. */
export interface Piece {
  /** As a string, or in UTF-8. */
  text: string | Uint8Array;
  /** Of objects. Valid until the next piece is asked for. */
  words?: Int32Array;
  /** Set if the text is plain lines, with this ASCII character between their cells. */
  between?: string;
  /** How much of the source has been read, this piece included. */
  loaded: number;
}

export type TextPiece = Piece & { text: string };

/** A source that has been opened. */
export interface Content {
  /** Absent for a list of objects. */
  format?: LoadOptions['format'];
  delimiter?: string;
  pieces: Iterable<Piece> | AsyncIterable<Piece>;
  /** What `loaded` counts up to. */
  total: number;
  /** About what was left out before the engine saw it. */
  warnings?: string[];
}

export const badData = (message: string, cause?: unknown): CrosstallyError =>
  new CrosstallyError('invalid_data', message, cause === undefined ? undefined : { cause });

/** Gives what a format's library threw a code, and says which format it was. */
export const unreadable = (what: string, cause: unknown): CrosstallyError =>
  cause instanceof CrosstallyError
    ? cause
    : badData(`${what} cannot be read, and may be cut off or damaged: ${String(cause)}`, cause);

export const mostUnpackedBytes = 1 << 30;

export function checkUnpackedSize(bytes: number, limit = mostUnpackedBytes): void {
  if (bytes <= limit) return;
  const message = `Unpacked, the file passes the limit of ${String(limit >> 20)} MiB.`;
  throw new CrosstallyError('too_large', message);
}
