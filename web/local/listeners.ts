/** Not an EventTarget, since Node warns of more than ten listeners on one. */
export class Listeners {
  readonly #entries = new Set<{ listener: () => void }>();

  /** Returns the function that removes it. */
  add(listener: () => void): () => void {
    const entry = { listener };
    this.#entries.add(entry);
    return () => void this.#entries.delete(entry);
  }

  /** A listener that throws is reported as uncaught, and stops nothing. */
  notify(): void {
    for (const { listener } of [...this.#entries]) {
      try {
        listener();
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
