// A federation that lives in a Chromium page, driven from the test. Values cross as JSON text,
// which keeps a key such as __proto__ intact.

const callbacksByPage = new WeakMap();

/** Makes a test's function callable in the page, as `callTest(id, ...args)`. */
async function share(page, callback) {
  if (!callbacksByPage.has(page)) {
    const callbacks = [];
    const exposed = page.exposeFunction('callTest', (id, ...args) => callbacks[id](...args));
    callbacksByPage.set(page, { callbacks, exposed });
  }
  const { callbacks, exposed } = callbacksByPage.get(page);
  await exposed;
  return callbacks.push(callback) - 1;
}

/** The value of a promise in the page, given as `{ promise }`, or its error thrown here. */
async function settled(handle) {
  const text = await handle.evaluate(({ promise }) =>
    promise.then(
      (value) => JSON.stringify({ value }),
      ({ name, code, message }) => JSON.stringify({ error: { name, code, message } }),
    ),
  );
  const { value, error } = JSON.parse(text);
  if (error) throw Object.assign(new Error(), error);
  return value;
}

/**
 * Options that are functions run in the test. `transport: 'fetch'` passes the page's own fetch.
 * `handle` is the federation itself, for `evaluate`.
 */
export async function federationIn(page, { transport, ...options }) {
  const shared = [];
  for (const [name, value] of Object.entries(options)) {
    if (typeof value === 'function') shared.push([name, await share(page, value)]);
  }
  const handle = await page.evaluateHandle(
    async ([json, shared, transport]) => {
      const options = JSON.parse(json);
      for (const [name, id] of shared) options[name] = (...args) => self.callTest(id, ...args);
      if (transport === 'fetch') options.fetch = (url, init) => fetch(url, init);
      return (await import('/dist/index.js')).createFederation(options);
    },
    [JSON.stringify(options), shared, transport],
  );

  const method = (name) => async (argument) =>
    settled(
      await handle.evaluateHandle(
        (federation, [name, json]) => {
          const promise = Promise.resolve(federation[name](json && JSON.parse(json)));
          promise.catch(() => {});
          return { promise };
        },
        [name, JSON.stringify(argument)],
      ),
    );

  /** Starts a query that the test can watch and abort. */
  async function start(request) {
    const call = await handle.evaluateHandle((federation, json) => {
      const controller = new AbortController();
      const snapshots = [];
      const promise = federation.query(JSON.parse(json), {
        signal: controller.signal,
        onUpdate: (snapshot) => snapshots.push(snapshot),
      });
      promise.catch(() => {});
      return { promise, controller, snapshots };
    }, JSON.stringify(request));
    const snapshots = () => call.evaluate((call) => call.snapshots);
    return {
      snapshots,
      snapshot: (predicate) => eventually(async () => (await snapshots()).find(predicate)),
      abort: () => call.evaluate(({ controller }) => controller.abort()),
      result: () => settled(call),
    };
  }

  const names = ['query', 'fields', 'health', 'retry', 'usage', 'clearCache', 'close'];
  return { ...Object.fromEntries(names.map((name) => [name, method(name)])), start, handle };
}

/** Resolves to the first truthy value of `look`. The limit only keeps a failure from hanging. */
export async function eventually(look, limitMs = 30_000) {
  for (const end = Date.now() + limitMs; Date.now() < end;) {
    const found = await look();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
  throw new Error(`Never came true: ${look}`);
}
