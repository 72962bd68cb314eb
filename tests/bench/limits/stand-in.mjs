// An Arranger node in memory, which answers any query with the least that has the right shape and
// adds up. Every record matches every clause but `__missing__`.
import { parse } from 'graphql';
import { list } from './inputs.mjs';

const argument = (field, name) => field.arguments.find((each) => each.name.value === name)?.value;

function hits(field, records, variables) {
  const { after, sort } = variables;
  const filters = variables[argument(field, 'filters').name.value];
  if (JSON.stringify(filters).includes('__missing__')) return { total: 0 };
  const skipped = Number(argument(field, 'offset')?.value ?? 0);
  const start = Number(after?.at(-1) ?? -1) + 1 + skipped;
  const length = Math.min(Number(argument(field, 'first').value), records - start);
  const edge = (id) => ({ searchAfter: sort.map(() => id), node: { id, f0: id } });
  return { total: records, edges: list(length, (i) => edge(`${start + i}`.padStart(6, '0'))) };
}

function answer(field, { max, records }, variables) {
  const buckets = (count) => list(count, (i) => ({ key: `${i + 1}`, doc_count: records }));
  const name = field.name.value;
  const count = records * max;
  if (name === 'stats') return { count, min: 1, max, sum: (count * (1 + max)) / 2 };
  if (name === 'histogram') return { buckets: buckets(max) };
  if (name === 'buckets') return buckets(1);
  if (name === 'hits') return hits(field, records, variables);
  const selections = field.selectionSet.selections
    // The engine's checks of the node find no fault when they have no answer.
    .filter(({ alias }) => !alias?.value.startsWith('check'))
    .map((each) => [(each.alias ?? each.name).value, answer(each, { max, records }, variables)]);
  return Object.fromEntries(selections);
}

/** A `fetch`. In each number field, every record holds all the whole numbers from 1 to `max`. */
export function standIn({ max = 1, records = 20_000 } = {}) {
  const replies = new Map();
  return async (url, { body }) => {
    const text = await new Response(body).text();
    if (!replies.has(text)) {
      const { query, variables } = JSON.parse(text);
      const [file] = parse(query, { noLocation: true }).definitions[0].selectionSet.selections;
      const data = { file: answer(file, { max, records }, variables) };
      if (replies.size > 20) replies.clear();
      replies.set(text, JSON.stringify({ data }));
    }
    return new Response(replies.get(text));
  };
}
