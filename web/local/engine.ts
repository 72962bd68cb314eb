// The other half of include/crosstally/local/binding.hpp.
import { CrosstallyError, type ErrorCode } from '../client/errors.js';
import { decode } from '../engine/text.js';
import { instantiate, type EmbeddedModule } from '../engine/wasm-module.js';
import { Listeners } from './listeners.js';

type Call =
  | 'openIndex'
  | 'openWriter'
  | 'beginLoad'
  | 'chooseReader'
  | 'read'
  | 'finishLoad'
  | 'abandonLoad'
  | 'apply'
  | 'noteRefused'
  | 'listRefused'
  | 'forgetRefused'
  | 'fields'
  | 'answer'
  | 'beginAnswer'
  | 'resumeAnswer'
  | 'openNode'
  | 'nameFields'
  | 'selectRows'
  | 'askNode'
  | 'nextRequest'
  | 'receive'
  | 'takeUnordered'
  | 'dropWaiting';

export type Binding = Record<Call, (inputSize: number, ...rest: unknown[]) => boolean> & {
  reserve(bytes: number): Uint8Array;
  reserveWords(count: number): Uint32Array;
  output(): Uint8Array;
};

const encoder = new TextEncoder();
// Above every limit on one input, and low enough to reserve room for.
export const longestInput = 64 << 20;

/** An instance of the index's or the writer's module. Its memory is its own, so closing it gives all of that back. */
export class Engine {
  #binding: Binding | undefined;
  #closedBy: Error | undefined;
  readonly closeListeners = new Listeners();

  static async start(embedded: EmbeddedModule<Binding>): Promise<Engine> {
    const engine = new Engine();
    engine.#binding = await instantiate(embedded, () => {
      engine.close(
        new CrosstallyError('engine_failed', 'The index ran out of memory: create a new one.'),
      );
    });
    return engine;
  }

  get isClosed(): boolean {
    return !this.#binding;
  }

  throwIfClosed(): void {
    this.#open();
  }

  #open(): Binding {
    if (!this.#binding)
      throw this.#closedBy ?? new CrosstallyError('closed', 'The index is closed.');
    return this.#binding;
  }

  /** Sets the words of encoded objects for the next `read`. */
  giveWords(words: Int32Array): void {
    this.#open().reserveWords(words.length).set(words);
  }

  close(cause?: Error): void {
    this.#binding = undefined;
    this.#closedBy ??= cause;
    this.closeListeners.notify();
  }

  /** Gives the result as JSON, valid until the next call, or throws the problem. */
  callForBytes(name: Call, input: string | Uint8Array = '', ...rest: unknown[]): Uint8Array {
    const binding = this.#open();
    if (input.length > longestInput) {
      throw new CrosstallyError('too_large', 'A row, event or query is far beyond the size limit.');
    }
    let written = input.length;
    if (typeof input !== 'string') binding.reserve(written).set(input);
    else ({ written } = encoder.encodeInto(input, binding.reserve(written * 3)));
    const succeeded = binding[name](written, ...rest);
    const output = binding.output();
    if (succeeded) return output;
    const { code, message } = JSON.parse(decode(output)) as {
      code: ErrorCode;
      message: string;
    };
    throw new CrosstallyError(code, message);
  }

  call(name: Call, input?: string | Uint8Array, ...rest: unknown[]): unknown {
    return JSON.parse(decode(this.callForBytes(name, input, ...rest)));
  }
}

/** An event that was taken at first, and refused once its row had been read from OpenSearch. */
export interface LateRefusal {
  /** Its place among the events of the commit. */
  number: number;
  message: string;
}

/** Where changes go. `commit` runs one, and resolves once queries can see it. */
export interface Destination {
  engine: Engine;
  commit(change: () => boolean, onRefusal?: (refusal: LateRefusal) => void): Promise<void>;
}

/** Returns a function that runs tasks one after another. */
export function createQueue(): <Result>(task: () => Promise<Result>) => Promise<Result> {
  let last: Promise<unknown> = Promise.resolve();
  return (task) => {
    const result = last.then(task);
    last = result.catch(() => undefined);
    return result;
  };
}
