import embedded from 'crosstally-modules/local.js';
import { writePlan } from '../transport/plan-text.js';
import type { Discovery } from '../types/network.js';
import type { Answers, Plan } from '../types/plan.js';
import { Engine } from './engine.js';
import { feedable } from './events.js';
import { Listeners } from './listeners.js';
import type { Domain, Feedable, LocalFieldType } from './types.js';
import { breakWords } from './words.js';

/** An index in this page or process. Pass it to `createFederation` as `local`. */
export interface LocalIndex extends Feedable {
  readonly permissions: string[];
  /** `long` is a number whose values are all whole. */
  discover(): Discovery & { fields: Record<string, LocalFieldType | 'long'> };
  answer(plan: Plan): Answers;
  /** Calls `listener` after every change, until the returned function is called. */
  subscribe(listener: () => void): () => void;
}

export async function createLocalIndex({ domain }: { domain?: Domain } = {}): Promise<LocalIndex> {
  const engine = await Engine.start(embedded);
  const opened = engine.call('openIndex', JSON.stringify(domain ?? {}), breakWords);
  const changes = new Listeners();

  const answer = (plan: Plan) => engine.callForBytes('answer', writePlan(plan)).slice();
  // Spares it a copy of the filter for each probe. A wrapper's own `answer` gets the copies.
  answer.leavesPlanUnchanged = true;

  function commit(change: () => boolean): Promise<void> {
    if (change()) changes.notify();
    return Promise.resolve();
  }

  return feedable(
    { engine, commit },
    {
      ...(opened as Pick<LocalIndex, 'name' | 'permissions'>),
      discover: () => engine.call('fields') as ReturnType<LocalIndex['discover']>,
      answer,
      subscribe: (listener: () => void) => changes.add(listener),
    },
  );
}
