// Cuts a text, or a file of text, into pieces.
import { CrosstallyError } from '../../client/errors.js';
import { badData, checkUnpackedSize, unreadable, type TextPiece } from './content.js';

const pieceLength = 1 << 16;

export function* piecesOfText(text: string): Generator<TextPiece> {
  for (let start = text.startsWith('\ufeff') ? 1 : 0; start < text.length;) {
    let loaded = Math.min(start + pieceLength, text.length);
    const splitsPair = (text.codePointAt(loaded - 1) ?? 0) > 0xffff;
    if (splitsPair) loaded++;
    yield { text: text.slice(start, loaded), loaded };
    start = loaded;
  }
}

interface Bytes {
  bytes: Uint8Array<ArrayBuffer>;
  loaded: number;
}

/** Bytes are read where they are: making a Blob of them would copy them several times. */
export type File = Blob | Uint8Array<ArrayBuffer>;

export const sizeOf = (file: File): number => (file instanceof Blob ? file.size : file.length);

export const bytesIn = async (file: File, start: number, end: number) =>
  file instanceof Blob
    ? new Uint8Array(await file.slice(start, end).arrayBuffer())
    : file.subarray(start, end);

async function* bytesOf(file: File): AsyncGenerator<Bytes> {
  // Each read of a Blob is a trip to another process, so it takes several pieces at once.
  const readLength = 64 * pieceLength;
  for (let start = 0; start < sizeOf(file); start += readLength) {
    const read = await bytesIn(file, start, start + readLength);
    for (let at = 0; at < read.length; at += pieceLength) {
      const bytes = read.subarray(at, at + pieceLength);
      yield { bytes, loaded: start + at + bytes.length };
    }
  }
}

async function* gunzip(packed: AsyncGenerator<Bytes>): AsyncGenerator<Bytes> {
  const { readable, writable } = new DecompressionStream('gzip');
  const reader = readable.getReader();
  const writer = writable.getWriter();
  let loaded = 0;
  // Each write waits for the reader, so that little is unpacked ahead of it.
  const writeAll = async () => {
    for await (const piece of packed) {
      loaded = piece.loaded;
      await writer.write(piece.bytes);
    }
    await writer.close();
  };
  // The reader hears of any failure.
  writeAll()
    .catch((cause: unknown) => writer.abort(cause))
    .catch(() => undefined);
  try {
    let size = 0;
    for (let next; !(next = await reader.read()).done;) {
      checkUnpackedSize((size += next.value.length));
      for (let at = 0; at < next.value.length; at += pieceLength) {
        yield { bytes: next.value.subarray(at, at + pieceLength), loaded };
      }
    }
  } catch (cause) {
    throw unreadable('The gzip file', cause);
  } finally {
    void reader.cancel().catch(() => undefined);
  }
}

const encodingsByMark: Record<string, string> = {
  '255,254': 'utf-16le',
  '254,255': 'utf-16be',
  '239,187,191': 'utf-8',
};

function decoderFor(start: Uint8Array, encoding = 'utf-8'): TextDecoder {
  const markOf = (length: number) => encodingsByMark[start.subarray(0, length).join()];
  try {
    return new TextDecoder(markOf(2) ?? markOf(3) ?? encoding, { fatal: true });
  } catch {
    throw new CrosstallyError('invalid_request', `The encoding "${encoding}" is not known.`);
  }
}

/** Without `bytes`, it ends the text. */
function decode(decoder: TextDecoder, bytes?: Uint8Array): string {
  try {
    return decoder.decode(bytes, { stream: !!bytes });
  } catch {
    throw badData(
      `The file is not ${decoder.encoding} text, a workbook or Parquet. Save it as UTF-8, or ` +
        'name its encoding, such as "windows-1252", in the load option encoding.',
    );
  }
}

export async function* piecesOfFile(
  file: File,
  isGzip: boolean,
  encoding?: string,
): AsyncGenerator<TextPiece> {
  let decoder: TextDecoder | undefined;
  for await (const { bytes, loaded } of isGzip ? gunzip(bytesOf(file)) : bytesOf(file)) {
    decoder ??= decoderFor(bytes, encoding);
    yield { text: decode(decoder, bytes), loaded };
  }
  if (decoder) yield { text: decode(decoder), loaded: sizeOf(file) };
}
