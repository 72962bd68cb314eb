// Writes JSON for a person to edit: whatever fits on a line stays on one.

const width = 100;

const membersOf = (value: object): [label: string, member: unknown][] =>
  Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => [Array.isArray(value) ? '' : `${JSON.stringify(key)}: `, member]);

function oneLine(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const members = membersOf(value).map(([label, member]) => label + oneLine(member));
  return Array.isArray(value) ? `[${members.join(', ')}]` : `{ ${members.join(', ')} }`;
}

export function layOut(value: unknown, indent = '', label = ''): string {
  const line = indent + label + oneLine(value);
  if (line.length < width || typeof value !== 'object' || value === null) return line;
  const [open, close] = Array.isArray(value) ? ['[', ']'] : ['{', '}'];
  const lines = membersOf(value).map(([key, member]) => layOut(member, `${indent}  `, key));
  return `${indent}${label}${open}\n${lines.join(',\n')}\n${indent}${close}`;
}
