import embedded from 'crosstally-modules/local.js';
import { writePlan } from '../transport/plan-text.js';
import type { Discovery } from '../types/network.js';
import type { Answers, Plan } from '../types/plan.js';
import { createQueue, Engine } from './engine.js';
import { feedable } from './events.js';
import { Listeners } from './listeners.js';
import { endTurn, turnMs } from './turns.js';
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
  const inOrder = createQueue();
  answer.fromText = (plan: string, signal: AbortSignal) =>
    inOrder(async () => {
      engine.callForBytes('beginAnswer', plan);
      for (;;) {
        signal.throwIfAborted();
        const answers = engine.callForBytes('resumeAnswer', '', turnMs);
        if (answers.length > 0) return answers.slice();
        await endTurn();
      }
    });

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
