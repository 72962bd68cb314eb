// The cohorts that this browser keeps, apart for each portal and each user.
import { computed, signal } from '@preact/signals';
import type { Account } from '../account.js';
import { messageOf } from '../words/text.js';
import {
  cohortsFromText,
  cohortsToText,
  isSameCohort,
  longestName,
  type Cohort,
} from './cohort.js';

function read(key: string): Cohort[] {
  const text = localStorage.getItem(key);
  return text === null ? [] : cohortsFromText(text, 'What this browser has saved');
}

/** Adds a cohort, under another name if its own is taken by a different one. */
function including(cohorts: Cohort[], cohort: Cohort): Cohort[] {
  for (let copy = 1; ; copy++) {
    const suffix = copy > 1 ? ` (${copy})` : '';
    const named = { ...cohort, name: cohort.name.slice(0, longestName - suffix.length) + suffix };
    const namesake = cohorts.find(({ name }) => name === named.name);
    if (!namesake) return [...cohorts, named];
    if (isSameCohort(namesake, named)) return cohorts;
  }
}

export function createSavedCohorts(account: Account | undefined, authority: string | undefined) {
  const portal = new URL('.', location.href).pathname;
  const key = computed(() => {
    const user = account?.user.value;
    return `crosstally.cohorts ${JSON.stringify(user ? [portal, authority, user.id] : [portal])}`;
  });
  const changes = signal(0);
  addEventListener('storage', () => changes.value++);

  const state = computed(() => {
    try {
      return { revision: changes.value, cohorts: read(key.value) };
    } catch (cause) {
      return { cohorts: [], problem: messageOf(cause) };
    }
  });

  // Reading first keeps another tab's changes, and throws before an unreadable list is replaced.
  function change(edit: (cohorts: Cohort[]) => Cohort[]): void {
    localStorage.setItem(key.value, cohortsToText(edit(read(key.value))));
    changes.value++;
  }
  const without = (cohorts: Cohort[], name: string) => cohorts.filter((c) => c.name !== name);

  return {
    list: computed(() => state.value.cohorts),
    problem: computed(() => state.value.problem),
    /** Replaces any cohort of that name. */
    save: (cohort: Cohort) => change((cohorts) => [...without(cohorts, cohort.name), cohort]),
    /** Replaces none. */
    add: (added: Cohort[]) => change((cohorts) => added.reduce(including, cohorts)),
    remove: (name: string) => change((cohorts) => without(cohorts, name)),
  };
}
