import { XzReadableStream } from 'xz-decompress';

/** An Emscripten module as the build embeds it. */
export interface EmbeddedModule<Exports> {
  factory(options: {
    instantiateWasm(
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ): object;
    onAbort(cause: unknown): void;
  }): Promise<Exports>;
  /** The wasm, compressed with xz, in base64. */
  packed: string;
}

const compiled = new WeakMap<object, Promise<WebAssembly.Module>>();

async function compile(packed: string): Promise<WebAssembly.Module> {
  const binary = atob(packed);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const wasm = new XzReadableStream(new Response(bytes).body as ReadableStream<Uint8Array>);
  return WebAssembly.compile(await new Response(wasm).arrayBuffer());
}

/** Starts an instance with memory of its own. The code is compiled once. */
export async function instantiate<Exports>(
  embedded: EmbeddedModule<Exports>,
  onAbort: (cause: unknown) => void,
): Promise<Exports> {
  const compiling = compiled.get(embedded) ?? compile(embedded.packed);
  compiled.set(embedded, compiling);
  const module = await compiling;
  return new Promise((resolve, reject) => {
    const instantiateWasm = (
      imports: WebAssembly.Imports,
      receive: (instance: WebAssembly.Instance) => void,
    ) => {
      WebAssembly.instantiate(module, imports).then(receive).catch(reject);
      return {};
    };
    embedded.factory({ instantiateWasm, onAbort }).then(resolve, reject);
  });
}
