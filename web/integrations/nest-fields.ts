type Tree = Record<string, unknown>;

/** `{ 'a.b': 1 }` as `{ a: { b: 1 } }`. Where `a` has a value of its own, `a.b` stays flat. */
export function nestFields(fields: Iterable<readonly [string, unknown]>): Tree {
  const flat = new Map(fields);
  const root: Tree = {};
  for (const [name, value] of flat) {
    const parents = name.split('.');
    const hasClash = parents.some((_, i) => i > 0 && flat.has(parents.slice(0, i).join('.')));
    const last = hasClash ? name : (parents.pop() ?? name);
    let holder = root;
    for (const parent of hasClash ? [] : parents) {
      if (!Object.hasOwn(holder, parent)) define(holder, parent, {});
      holder = holder[parent] as Tree;
    }
    define(holder, last, value);
  }
  return root;
}

// Assigning to a field named __proto__ would change the prototype.
export function define(holder: object, name: string, value: unknown) {
  Object.defineProperty(holder, name, {
    value,
    enumerable: true,
    writable: true,
    configurable: true,
  });
}
