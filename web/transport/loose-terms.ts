// The dictionary's values match whatever their case and outer blanks. A kind of the caller's own
// need not know that: it is asked how it spells its values, and then gets plain `terms`.
import type { Answers, Plan, PlanFilter, Probe } from '../types/plan.js';
import { decode } from '../engine/text.js';

interface LooseFilter {
  /** Some value matches one of `values`, or matches none of them. */
  op: 'looseTerms' | 'otherThan';
  field: string;
  values: string[];
}

interface Listing {
  buckets?: { key: string | number }[];
  partial?: string;
  unlistedAtMost?: number;
}

type Ask = (plan: Plan) => Answers | Promise<Answers>;

const isLoose = (filter: { op: string }): filter is LooseFilter =>
  filter.op === 'looseTerms' || filter.op === 'otherThan';

/** As the engine's `loose_form`, which changes the case of one character at a time. */
function looseForm(text: string): string {
  const bare = text.replace(/^[ \t\r\n\u00a0]+|(?<![ \t\r\n\u00a0])[ \t\r\n\u00a0]+$/g, '');
  return bare.replace(/./gsu, (character) => {
    const capital = character.toUpperCase();
    const [small = ''] = (capital.length === character.length ? capital : character).toLowerCase();
    return small;
  });
}

function looseFields(filter: PlanFilter | LooseFilter | undefined): string[] {
  if (!filter) return [];
  if (isLoose(filter)) return [filter.field];
  return 'children' in filter ? filter.children.flatMap(looseFields) : [];
}

function spelt(filter: PlanFilter | LooseFilter, spellings: Map<string, string[]>): PlanFilter {
  if (!isLoose(filter)) {
    if (!('children' in filter)) return filter;
    return { ...filter, children: filter.children.map((child) => spelt(child, spellings)) };
  }
  const { op, field } = filter;
  const forms = new Set(filter.values.map(looseForm));
  const isWanted = (value: string) => forms.has(looseForm(value)) === (op === 'looseTerms');
  return { op: 'terms', field, values: spellings.get(field)?.filter(isWanted) ?? [] };
}

async function listSpellings(fields: string[], ask: Ask): Promise<Map<string, string[]>> {
  const reply = await ask({
    probes: fields.map((field) => ({
      measure: 'terms',
      field,
      filter: { op: 'and', children: [] },
    })),
  });
  const json = reply instanceof Uint8Array ? decode(reply) : reply;
  const { answers } = (typeof json === 'string' ? JSON.parse(json) : json) as {
    answers?: Listing[];
  };
  return new Map(
    fields.map((field, i) => {
      const { buckets, partial, unlistedAtMost } = answers?.[i] ?? {};
      if (!buckets || partial || unlistedAtMost) {
        throw new Error(
          `The node did not list every value of "${field}", as the dictionary needs.`,
        );
      }
      return [field, [...new Set(buckets.map(({ key }) => String(key)))]];
    }),
  );
}

/** The plan with each loose clause as the node's own spellings. It asks only if there is one. */
export async function withOwnSpellings(plan: Plan, ask: Ask): Promise<Plan> {
  const filters = plan.probes.flatMap((probe) => [probe.filter, entityFilterOf(probe)]);
  const fields = [...new Set(filters.flatMap(looseFields))];
  if (fields.length === 0) return plan;
  const spellings = await listSpellings(fields, ask);
  return {
    probes: plan.probes.map((probe) => {
      const entityFilter = entityFilterOf(probe);
      return {
        ...probe,
        filter: spelt(probe.filter, spellings),
        ...(entityFilter && { entityFilter: spelt(entityFilter, spellings) }),
      };
    }),
  };
}

const entityFilterOf = (probe: Probe) => ('entityFilter' in probe ? probe.entityFilter : undefined);
