// Keeps a node in step with its file.
import { readFile, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, fail, failWith, messageOf } from '../failure.js';
import { tell } from '../output/terminal.js';
import type { OfferReport } from './counter.js';
import { loadNode, type NodeOptions, type ServedNode } from './node.js';

// Looking, unlike watching, also sees a file that is replaced, linked or on a network drive.
const lookEveryMs = 500;

/** Differs whenever the file does. */
const stampOf = (path: string): Promise<string> =>
  stat(path).then(
    ({ ino, size, mtimeMs, ctimeMs }) => [ino, size, mtimeMs, ctimeMs].join(),
    (cause: unknown) => String(codeOf(cause)),
  );

/** Almost any text reads as a table, so a wrong file shows only by its fields. */
function checkSameFields(before: OfferReport, after: OfferReport) {
  for (const { name, type, isEmpty } of before.fields) {
    const now = after.fields.find((field) => field.name === name);
    if (!now && !after.rareFields.includes(name)) fail(`It lacks the field "${name}".`);
    if (now && now.type !== type && !isEmpty && !now.isEmpty) {
      fail(`Its field "${name}" was a ${type}, and now reads as a ${now.type}.`);
    }
  }
}

export class ServedFile {
  private constructor(
    private readonly path: string,
    private readonly options: NodeOptions,
    private stamp: string,
    public node: ServedNode,
  ) {}

  static async open(path: string, options: NodeOptions): Promise<ServedFile> {
    const stamp = await stampOf(path);
    const node = await loadNode(await ServedFile.#read(path), options);
    // A guess that changed with the data would change what the node protects.
    const person = node.counter.offer.person ?? options.person;
    return new ServedFile(path, { ...options, person }, stamp, node);
  }

  static async #read(path: string): Promise<Blob> {
    return new Blob([await readFile(path).catch(failWith(`Cannot read ${path}`))]);
  }

  /** Loads each new version once it has stopped changing. Resolves after `signal` aborts. */
  async follow(signal: AbortSignal, onLoaded: (node: ServedNode) => void): Promise<void> {
    let seen = this.stamp;
    while (await sleep(lookEveryMs, true, { signal }).catch(() => false)) {
      const before = seen;
      seen = await stampOf(this.path);
      if (seen !== before || seen === this.stamp) continue;
      this.stamp = seen;
      try {
        const load = { ...this.options.load, signal };
        const node = await loadNode(await ServedFile.#read(this.path), { ...this.options, load });
        if ((await stampOf(this.path)) !== seen) continue;
        checkSameFields(this.node.counter.offer, node.counter.offer);
        this.node = node;
        onLoaded(node);
      } catch (cause) {
        if (signal.aborted) return;
        tell(`crosstally: Kept the old data, as the new file is bad. ${messageOf(cause)}`);
      }
    }
  }
}
