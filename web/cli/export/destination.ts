// Where an export goes. Neither kind lets a failed export pass for a whole one.
import { randomBytes } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { fail, failWith } from '../failure.js';
import { write } from '../output/terminal.js';

export interface Destination {
  isTerminal: boolean;
  write(text: string): Promise<void>;
  finish(): Promise<void>;
  /** Resolves to a sentence on what became of the output. */
  abandon(): Promise<string>;
}

// The quote is never closed, so strict readers of CSV, TSV and JSON Lines all refuse the output.
const failureMark = '"INCOMPLETE EXPORT: records are missing. Do not use this file.\n';

export const standardOutput: Destination = {
  isTerminal: process.stdout.isTTY,
  write,
  finish: () => Promise.resolve(),
  async abandon() {
    await write(failureMark);
    return 'The output ends with a line that marks it as incomplete.';
  },
};

/** Writes beside `path`, and gives the file its name only when it is whole. */
export async function newFile(path: string, mayReplace: boolean): Promise<Destination> {
  function requireRoom() {
    const present = lstatSync(path, { throwIfNoEntry: false });
    if (present && !present.isFile()) fail(`${path} is not a plain file: name another.`);
    if (present && !mayReplace) fail(`${path} exists. Name another file, or add --force.`);
    return present;
  }
  // A file that is replaced must not become readable to more people.
  const mode = requireRoom()?.mode;
  const partial = `${path}.${randomBytes(4).toString('hex')}.incomplete`;
  const cannotWrite = failWith(`Cannot write ${path}`);
  const file = await open(partial, 'wx', mode).catch(cannotWrite);
  return {
    isTerminal: false,
    write: (text) => file.writeFile(text).catch(cannotWrite),
    async finish() {
      await file.sync().catch(cannotWrite);
      await file.close();
      requireRoom();
      await rename(partial, path).catch(cannotWrite);
    },
    async abandon() {
      await file.close();
      await rm(partial, { force: true });
      return `${path} was not written.`;
    },
  };
}
