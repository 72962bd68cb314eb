// Cuts a file into pieces of text, so that no step holds all of it or the page.
import { CrosstallyError } from '../client/errors.js';

export interface Piece {
  text: string;
  /** Of a tape. */
  words?: Int32Array;
  /** How much of the source has been read, this piece included. */
  loaded: number;
}

const pieceLength = 1 << 16;

export function* piecesOfText(text: string): Generator<Piece> {
  for (let start = text.startsWith('\ufeff') ? 1 : 0; start < text.length;) {
    let loaded = Math.min(start + pieceLength, text.length);
    const splitsPair = (text.codePointAt(loaded - 1) ?? 0) > 0xffff;
    if (splitsPair) loaded++;
    yield { text: text.slice(start, loaded), loaded };
    start = loaded;
  }
}

export async function* piecesOfBlob(blob: Blob, encoding = 'utf-8'): AsyncGenerator<Piece> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  // Each read of a Blob is a trip to another process, so it takes several pieces at once.
  const readLength = 64 * pieceLength;
  for (let start = 0; start < blob.size; start += readLength) {
    const bytes = new Uint8Array(await blob.slice(start, start + readLength).arrayBuffer());
    for (let at = 0; at < bytes.length; at += pieceLength) {
      const loaded = Math.min(start + at + pieceLength, blob.size);
      let text: string;
      try {
        text = decoder.decode(bytes.subarray(at, at + pieceLength), { stream: loaded < blob.size });
      } catch {
        throw new CrosstallyError(
          'invalid_data',
          `The file is not ${decoder.encoding} text. Save it as UTF-8, or load it with its encoding, such as "windows-1252".`,
        );
      }
      yield { text, loaded };
    }
  }
}
