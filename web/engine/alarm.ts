const longestTimer = 2 ** 31 - 1;

/** Node's timers can stop keeping the process alive; a browser's are plain numbers. */
interface NodeTimer {
  ref?(): void;
  unref?(): void;
}

/**
 * The engine's one timer. Setting and clearing a timer is a large part of a small query's cost,
 * so one that would ring early is left to run: the engine then sets the next.
 */
export class Alarm {
  #timer: ReturnType<typeof setTimeout> | undefined;
  #ringsAt = Infinity;

  constructor(private readonly ring: () => void) {}

  /** `time` is on the clock of `performance.now()`, or infinite when nothing waits. */
  set(time: number): void {
    if (time < this.#ringsAt) {
      this.stop();
      this.#ringsAt = time;
      const delay = Math.min(Math.ceil(time - performance.now()), longestTimer);
      this.#timer = setTimeout(() => {
        this.#ringsAt = Infinity;
        this.ring();
      }, delay);
    }
    (this.#timer as NodeTimer | undefined)?.[time === Infinity ? 'unref' : 'ref']?.();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#ringsAt = Infinity;
  }
}
