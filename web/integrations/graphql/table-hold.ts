// Arranger's table cannot show a failure. Given null, it shows "0" and "No data matches". Given a
// rejection, it asks again, but after a few it shows its old rows as if they were current. Given a
// late answer, it shows that for whatever filter is set by then. So during a failure its request
// is kept pending, and is rejected once a new request is likely to succeed.
import { Listeners } from '../../local/listeners.js';

const firstPauseMs = 500;
const longestPauseMs = 30_000;
// By default the table gives up at the fifth rejection in a row.
const mostRejections = 4;

/** Keeps the table waiting until asking again is likely to succeed. */
export class TableHold {
  readonly #recoveries = new Listeners();
  #rejections = 0;

  /** An operation has counted every node. */
  noteSuccess(isTable: boolean): void {
    if (isTable) this.#rejections = 0;
    else this.#recoveries.notify();
  }

  /** Resolves when the table's request is to be rejected, so that it sends its current one. */
  until(attempt: () => Promise<'answered' | 'failed' | 'closed'>, signal?: AbortSignal) {
    return new Promise<void>((resolve) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      let isWaiting = true;
      const release = () => {
        if (!isWaiting) return;
        isWaiting = false;
        clearTimeout(timer);
        unlisten();
        signal?.removeEventListener('abort', release);
        if (signal?.aborted || this.#rejections++ < mostRejections) resolve();
      };
      const tryAfter = (pauseMs: number) => {
        timer = setTimeout(() => {
          void attempt().then((outcome) => {
            if (outcome === 'answered') release();
            if (outcome === 'failed' && isWaiting) tryAfter(Math.min(pauseMs * 2, longestPauseMs));
          });
        }, pauseMs);
      };
      const unlisten = this.#recoveries.add(release);
      signal?.addEventListener('abort', release);
      tryAfter(firstPauseMs);
    });
  }
}
