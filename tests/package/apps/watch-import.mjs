// Imports the named modules and prints whatever work that did.
const seen = [];
const watched = [
  [globalThis, ['fetch', 'atob', 'setTimeout', 'setInterval']],
  [WebAssembly, ['compile', 'instantiate', 'Module', 'Memory']],
  [console, ['log', 'warn', 'error']],
];
// The peers' own doings are not ours.
await Promise.all([import('graphql'), import('react')]);
for (const [owner, names] of watched) {
  for (const name of names) {
    owner[name] = function () {
      seen.push(name);
    };
  }
}

const known = new Set(Reflect.ownKeys(globalThis));
for (const name of process.argv.slice(2)) await import(name);
await new Promise(setImmediate);
seen.push(
  ...Reflect.ownKeys(globalThis)
    .filter((name) => !known.has(name))
    .map(String),
);
process.stdout.write(JSON.stringify(seen));
