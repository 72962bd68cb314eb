/** OpenSearch mappings from `{ 'dotted.name': type or definition }`; list a nested parent first. */
export function mappingsOf(fields) {
  const mappings = {};
  for (const [name, definition] of Object.entries(fields)) {
    let node = mappings;
    for (const part of name.split('.')) node = (node.properties ??= {})[part] ??= {};
    Object.assign(node, typeof definition === 'string' ? { type: definition } : definition);
  }
  return mappings;
}
