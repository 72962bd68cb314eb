// Turns every source of events into groups that are written together.
import { CrosstallyError } from '../client/errors.js';

const groupSize = 1000;

function* groupsOfList(events: Iterable<unknown>): Generator<unknown[]> {
  let group: unknown[] = [];
  for (const event of events) {
    if (group.push(event) < groupSize) continue;
    yield group;
    group = [];
  }
  if (group.length > 0) yield group;
}

/** Settles as `waiting` does, or with nothing once the signal aborts. */
function unlessStopped<Value>(
  waiting: Promise<Value>,
  stop: AbortSignal,
): Promise<Value | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = () => {
      resolve(undefined);
    };
    stop.addEventListener('abort', giveUp);
    void waiting.then(resolve, reject).finally(() => {
      stop.removeEventListener('abort', giveUp);
    });
  });
}

// The next item is asked for only when the last is written, so a consumer may then commit it.
async function* groupsOfStream(
  events: AsyncIterable<unknown>,
  stop: AbortSignal,
): AsyncGenerator<unknown[]> {
  const iterator = events[Symbol.asyncIterator]();
  try {
    while (!stop.aborted) {
      const next = await unlessStopped(iterator.next(), stop);
      if (!next || next.done) return;
      yield* groupsOfList(Array.isArray(next.value) ? next.value : [next.value]);
    }
  } finally {
    // Not awaited: a generator that is waiting for its next event ends only after that.
    void Promise.resolve(iterator.return?.()).catch(() => undefined);
  }
}

async function* groupsOfEventSource(
  source: EventSource,
  stop: AbortSignal,
): AsyncGenerator<unknown[]> {
  const arrived: unknown[] = [];
  let wake: (value?: unknown) => void = () => undefined;
  const hear = (event: Event) => {
    if (event.type === 'message') arrived.push((event as MessageEvent).data);
    wake();
  };
  source.addEventListener('message', hear);
  source.addEventListener('error', hear);
  try {
    while (!stop.aborted) {
      if (arrived.length > 0) {
        yield arrived.splice(0, groupSize);
      } else if (source.readyState === source.CLOSED) {
        throw new CrosstallyError(
          'stream_failed',
          'The event source has closed and will not retry.',
        );
      } else {
        await unlessStopped(new Promise((resolve) => (wake = resolve)), stop);
      }
    }
  } finally {
    source.removeEventListener('message', hear);
    source.removeEventListener('error', hear);
  }
}

export function groupsOf(
  events: unknown,
  stop: AbortSignal,
): Iterable<unknown[]> | AsyncIterable<unknown[]> {
  if (typeof events === 'object' && events && !ArrayBuffer.isView(events)) {
    if (Symbol.asyncIterator in events)
      return groupsOfStream(events as AsyncIterable<unknown>, stop);
    if (Symbol.iterator in events) return groupsOfList(events as Iterable<unknown>);
    if ('readyState' in events) return groupsOfEventSource(events as EventSource, stop);
  }
  throw new CrosstallyError(
    'invalid_request',
    'apply takes a list of events, an async iterable or an EventSource.',
  );
}
