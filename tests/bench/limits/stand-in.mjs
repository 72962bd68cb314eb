// An Arranger node in memory, which answers any query with the least that has the right shape.
import { parse } from 'graphql';
import { list } from './inputs.mjs';

const argument = (field, name) => field.arguments.find((each) => each.name.value === name)?.value;

function answer(field, { stats, records }, { after, sort }) {
  const name = field.name.value;
  if (name === 'stats') return stats;
  if (name === 'buckets') return [{ key: '1', doc_count: 1 }];
  if (name === 'hits') {
    const skipped = Number(argument(field, 'offset')?.value ?? 0);
    const start = Number(after?.at(-1) ?? -1) + 1 + skipped;
    const length = Math.min(Number(argument(field, 'first').value), records - start);
    const edge = (id) => ({ searchAfter: sort.map(() => id), node: { id, f0: id } });
    return { total: records, edges: list(length, (i) => edge(`${start + i}`.padStart(6, '0'))) };
  }
  const selections = field.selectionSet.selections.map((each) => [
    (each.alias ?? each.name).value,
    answer(each, { stats, records }, { after, sort }),
  ]);
  return Object.fromEntries(selections);
}

/** A `fetch`. `max` is the highest value of any number. */
export function standIn({ max = 1, records = 20_000 } = {}) {
  const content = { stats: { count: 2, min: 1, max, sum: 1 + max }, records };
  const replies = new Map();
  return async (url, { body }) => {
    const text = await new Response(body).text();
    if (!replies.has(text)) {
      const { query, variables } = JSON.parse(text);
      const [file] = parse(query, { noLocation: true }).definitions[0].selectionSet.selections;
      if (replies.size > 20) replies.clear();
      replies.set(text, JSON.stringify({ data: { file: answer(file, content, variables) } }));
    }
    return new Response(replies.get(text));
  };
}
