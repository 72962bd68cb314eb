import { CrosstallyError, messageOf } from '../client/errors.js';
import { createQueue, longestInput, type Destination, type Engine } from './engine.js';
import { groupsOf } from './event-groups.js';
import { load } from './load.js';
import { plainValueOf } from './read/objects.js';
import type { ApplyOptions, ApplyReport, Events, Feedable, RefusedChange } from './types.js';

const mostErrorsKept = 1000;
const decoder = new TextDecoder('utf-8', { fatal: true });
const destinations = new WeakMap<Feedable, Destination>();

/** Kafka's messages hold the event in `value`, and the browser's in `data`. */
function unwrap(item: unknown): unknown {
  if (item instanceof MessageEvent) return item.data;
  return typeof item === 'object' && item && 'value' in item && !('op' in item) ? item.value : item;
}

function jsonOf(event: unknown): string {
  if (typeof event === 'string') return event;
  if (event instanceof Uint8Array) return decoder.decode(event);
  if (event === undefined) return '';
  return JSON.stringify(event, (_, value: unknown) =>
    typeof value === 'bigint' ? plainValueOf(value) : value,
  );
}

function textOf(engine: Engine, item: unknown): string {
  try {
    const json = jsonOf(unwrap(item));
    if (json.length > longestInput) throw new Error('The event is far beyond the size limit.');
    return json;
  } catch (error) {
    engine.call('noteRefused', messageOf(error));
    throw error;
  }
}

/** For each event, whether it changed anything, or what is wrong with it. */
function applyGroup(engine: Engine, group: unknown[]): (boolean | Error)[] {
  return group.map((event, number) => {
    try {
      return engine.call('apply', textOf(engine, event), number) === true;
    } catch (error) {
      engine.throwIfClosed();
      return error instanceof Error ? error : new Error(String(error));
    }
  });
}

const isRefusal = (outcome: unknown): outcome is Error =>
  outcome instanceof Error && (outcome as Partial<CrosstallyError>).code !== 'unknown_entity';

async function commitGroup(destination: Destination, group: unknown[]) {
  let outcomes: (boolean | Error)[] = [];
  await destination.commit(
    () => {
      outcomes = applyGroup(destination.engine, group);
      // A refusal changes the node's status, and so its answers.
      return outcomes.some((outcome) => outcome === true || isRefusal(outcome));
    },
    ({ number, message }) => {
      outcomes[number] = new Error(message);
    },
  );
  return outcomes;
}

/** An entity that one index does not know is no fault if another does. */
function faultAmong(outcomes: unknown[]): Error | undefined {
  const errors = outcomes.filter((outcome) => outcome instanceof Error);
  return outcomes.find(isRefusal) ?? (errors.length === outcomes.length ? errors[0] : undefined);
}

/** Applies one source of events to several indexes or writers. Each takes the entities it knows. */
export async function applyEvents(
  targets: readonly Feedable[],
  events: Events,
  { onError, signal }: ApplyOptions = {},
): Promise<ApplyReport> {
  const all = targets.flatMap((target) => destinations.get(target) ?? []);
  if (all.length === 0 || all.length < targets.length) {
    throw new CrosstallyError('invalid_request', 'applyEvents takes a list of indexes or writers.');
  }
  for (const { engine } of all) engine.throwIfClosed();
  const stillOpen = () => all.filter(({ engine }) => !engine.isClosed);

  const stop = new AbortController();
  const stopIfUnwanted = () => {
    if (signal?.aborted || stillOpen().length === 0) stop.abort();
  };
  const removers = all.map(({ engine }) => engine.closeListeners.add(stopIfUnwanted));
  signal?.addEventListener('abort', stopIfUnwanted);
  stopIfUnwanted();

  const report: ApplyReport = { accepted: 0, rejected: 0, errors: [] };
  try {
    for await (const group of groupsOf(events, stop.signal)) {
      if (stop.signal.aborted) break;
      const outcomes = await Promise.all(stillOpen().map((to) => commitGroup(to, group)));
      for (const [i, event] of group.entries()) {
        const error = faultAmong(outcomes.map((of) => of[i]));
        if (!error) {
          report.accepted++;
          continue;
        }
        const fault = { index: report.accepted + report.rejected++, message: error.message, event };
        if (report.errors.length < mostErrorsKept) report.errors.push(fault);
        onError?.(fault);
      }
    }
  } finally {
    for (const remove of removers) remove();
    signal?.removeEventListener('abort', stopIfUnwanted);
  }
  return report;
}

/**
 * Gives `members` the methods that an index and a writer share.
 * @internal Its types need the DOM's, which users in Node do not have.
 */
export function feedable<Members extends { name: string }>(
  destination: Destination,
  members: Members,
): Members & Feedable {
  const inTurn = createQueue();
  const target: Members & Feedable = {
    ...members,
    load: (source, options) => inTurn(() => load(destination, source, options)),
    apply: (events, options) => applyEvents([target], events, options),
    async refusedChanges() {
      // A writer reads the list from its ledger with every commit.
      await destination.commit(() => false);
      return destination.engine.call('listRefused') as RefusedChange[];
    },
    async forgetRefusedChanges() {
      await destination.commit(() => {
        destination.engine.call('forgetRefused');
        return true;
      });
    },
    close: () => {
      destination.engine.close();
    },
  };
  destinations.set(target, destination);
  return target;
}
