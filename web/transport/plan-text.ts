// A plan as the engine writes it: JSON in which a probe may name an earlier one in `like`, in place
// of its filter and text.
import type { Plan, Probe } from '../types/plan.js';

/**
 * For the `answer` of each of our own indexes, a quicker one that takes the text. Its bytes last
 * until the index is next called.
 */
export const textAnswerers = /* @__PURE__ */ new WeakMap<object, (text: string) => Uint8Array>();

export function parsePlan(text: string): Plan {
  const { probes } = JSON.parse(text) as { probes: (Probe & { like?: number })[] };
  return {
    probes: probes.map(({ like, ...probe }) => {
      const earlier = like === undefined ? undefined : probes[like];
      if (!earlier) return probe;
      const { filter, text: terms } = earlier;
      return { ...probe, ...structuredClone(terms ? { filter, text: terms } : { filter }) };
    }),
  };
}
