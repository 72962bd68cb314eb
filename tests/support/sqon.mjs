// Short ways to write SQON.
export const leaf = (op, fieldName, value, more) => ({
  op,
  content: { fieldName, value, ...more },
});
export const and = (...content) => ({ op: 'and', content });
export const or = (...content) => ({ op: 'or', content });
export const not = (...content) => ({ op: 'not', content });
