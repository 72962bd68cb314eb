/** What an OpenSearch index with these fields, `{ name: type }`, tells discovery at `url`. */
export function describeIndex(fields, url) {
  if (!url.includes('_field_caps')) return { i: { settings: { index: {} } } };
  const caps = (type) => ({ [type]: { type, searchable: true, aggregatable: type !== 'text' } });
  const entries = Object.entries(fields).map(([name, type]) => [name, caps(type)]);
  return { indices: ['i'], fields: Object.fromEntries(entries) };
}
