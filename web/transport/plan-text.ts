// A plan as it crosses to and from WebAssembly. A filter may be long, so the text holds each once.
import type { Answers, Plan, Probe } from '../types/plan.js';

type Scope = Pick<Probe, 'filter' | 'text'>;

interface PlanText {
  scopes: Scope[];
  /** `scope` is a position in `scopes`. */
  probes: { scope: number }[];
}

/**
 * A local index's `answer` has this member, which works in turns that leave the page responsive.
 * It is on the function, so that a wrapper's own `answer` is never passed over.
 */
export interface TextAnswerer {
  fromText: (plan: string, signal: AbortSignal) => Promise<Answers>;
}

/** The caller's own code may change a probe, so none shares its filter with another. */
export function readPlan(json: string): Plan {
  const { scopes, probes } = JSON.parse(json) as PlanText;
  return {
    probes: probes.map(
      ({ scope, ...probe }) => ({ ...probe, ...structuredClone(scopes[scope]) }) as Probe,
    ),
  };
}

export function writePlan(plan: Plan): string {
  // The index says what is wrong with it.
  if (!Array.isArray(plan.probes)) return JSON.stringify(plan);
  const scopes: Scope[] = [];
  const probes = plan.probes.map(({ filter, text, ...probe }) => {
    const known = scopes.findIndex((scope) => scope.filter === filter && scope.text === text);
    return { ...probe, scope: known >= 0 ? known : scopes.push({ filter, text }) - 1 };
  });
  return JSON.stringify({ scopes, probes } satisfies PlanText);
}
