// Reads a file from disk in Node. It imports no module of Node's, so that bundlers see none.
import { CrosstallyError, messageOf } from '../client/errors.js';

interface FileSystem {
  readFile(path: string | URL): Promise<Uint8Array<ArrayBuffer>>;
}

const scope = globalThis as { process?: { getBuiltinModule?(name: string): FileSystem } };

/** A relative path starts at the working directory. */
export async function readLocalFile(path: string | URL, what = 'The file'): Promise<Blob> {
  const files = scope.process?.getBuiltinModule?.('node:fs/promises');
  try {
    if (!files) throw new Error('only Node 20.16 or later reads files from disk');
    return new Blob([await files.readFile(path)]);
  } catch (cause) {
    const message = `${what} ${String(path)} cannot be read: ${messageOf(cause)}`;
    throw new CrosstallyError('invalid_request', message, { cause });
  }
}
