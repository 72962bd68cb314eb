// A plan as it crosses to and from WebAssembly. A filter may be long, so the text holds each once.
import type { Plan, Probe } from '../types/plan.js';

type Scope = Pick<Probe, 'filter' | 'text'>;

interface PlanText {
  scopes: Scope[];
  /** `scope` is a position in `scopes`. */
  probes: { scope: number }[];
}

/** Unless `copies` is set, probes of one scope share its objects. */
export function readPlan(json: string, { copies }: { copies: boolean }): Plan {
  const { scopes, probes } = JSON.parse(json) as PlanText;
  return {
    probes: probes.map(
      ({ scope, ...probe }) =>
        ({ ...probe, ...(copies ? structuredClone(scopes[scope]) : scopes[scope]) }) as Probe,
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
