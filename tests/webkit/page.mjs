// The part of Playwright's page that the core tests use, over classic WebDriver. That runs one
// command at a time, so a function is only started by one, and its result is collected later.
import { EventEmitter } from 'node:events';

/** Runs in the page. It keeps the objects behind handles, and the messages for the test. */
function installAgent() {
  // A test may replace the page's timers.
  const { setTimeout, clearTimeout } = self;
  const outbox = [];
  let wake = () => {};
  function post(message) {
    outbox.push(JSON.stringify(message));
    wake();
  }
  const report = (error) => post({ event: 'pageerror', text: `${error}\n${error?.stack}` });
  self.addEventListener('error', ({ error, message }) => report(error ?? message));
  self.addEventListener('unhandledrejection', ({ reason }) => report(reason));
  self.addEventListener('securitypolicyviolation', ({ violatedDirective }) =>
    post({ event: 'console', text: `Content Security Policy: ${violatedDirective}` }),
  );
  for (const level of ['debug', 'log', 'info', 'warn', 'error']) {
    console[level] = (...parts) => post({ event: 'console', text: parts.join(' ') });
  }
  const calls = [];
  self.testAgent = {
    objects: {},
    calls,
    run(id, keeps, body) {
      const keep = (value) => void (this.objects[id] = value);
      new Promise((resolve) => resolve(body()))
        .then((value) => post({ id, value: keeps ? keep(value) : value }))
        .catch((error) => post({ id, error: String(error) }));
    },
    call: (name, args) =>
      new Promise((resolve, reject) => post({ name, args, call: calls.push({ resolve, reject }) })),
    // Gives the messages as soon as there are any, but never holds up the next command for long.
    collect(done) {
      const timer = setTimeout(() => wake(), outbox.length > 0 ? 0 : 20);
      wake = () => {
        wake = () => {};
        clearTimeout(timer);
        done(outbox.splice(0));
      };
    },
  };
}

/** As source text, in which `undefined` survives. */
const literal = (value) =>
  Array.isArray(value) ? `[${value.map(literal)}]` : (JSON.stringify(value) ?? 'undefined');

export class WebKitPage extends EventEmitter {
  #send;
  #stop;
  #queue = Promise.resolve();
  #waiting = new Map();
  #exposed = new Map();
  #lastId = 0;
  #isOpen = true;
  #collecting;

  /** `send(path, body)` posts a command of the session, and `stop` ends the browser. */
  constructor(send, stop) {
    super();
    this.#send = send;
    this.#stop = stop;
  }

  async goto(url) {
    await this.#inTurn(async () => {
      await this.#send('url', { url });
      await this.#send('execute/sync', { script: `(${installAgent})()`, args: [] });
    });
    this.#collecting ??= this.#collect();
  }

  evaluate(body, argument) {
    return this.#run(`(${body})(${literal(argument)})`, false);
  }

  evaluateHandle(body, argument) {
    return this.#run(`(${body})(${literal(argument)})`, true);
  }

  exposeFunction(name, callback) {
    this.#exposed.set(name, callback);
    return this.#execute(`self.${name} = (...args) => testAgent.call('${name}', args)`);
  }

  async close() {
    this.#isOpen = false;
    await this.#collecting;
    this.#stop();
  }

  #inTurn(step) {
    const result = this.#queue.then(step);
    this.#queue = result.catch(() => {});
    return result;
  }

  #execute(script, mode = 'sync') {
    return this.#inTurn(() => this.#send(`execute/${mode}`, { script, args: [] }));
  }

  async #run(expression, keeps) {
    const id = ++this.#lastId;
    const [value] = await Promise.all([
      new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject })),
      this.#execute(`testAgent.run(${id}, ${keeps}, () => ${expression})`),
    ]);
    if (!keeps) return value;
    const on = (keepsToo) => (body, argument) =>
      this.#run(`(${body})(testAgent.objects[${id}], ${literal(argument)})`, keepsToo);
    return { evaluate: on(false), evaluateHandle: on(true) };
  }

  async #collect() {
    try {
      while (this.#isOpen) {
        const messages = await this.#execute('testAgent.collect(arguments[0])', 'async');
        for (const message of messages) this.#receive(JSON.parse(message));
      }
    } catch (error) {
      this.emit('crash');
      for (const { reject } of this.#waiting.values()) reject(error);
    }
  }

  #receive({ event, text, id, value, error, name, args, call }) {
    if (event === 'pageerror') this.emit(event, { message: text });
    else if (event === 'console') this.emit(event, { text: () => text });
    else if (call) void this.#answer(`testAgent.calls[${call - 1}]`, name, args);
    else {
      const { resolve, reject } = this.#waiting.get(id);
      this.#waiting.delete(id);
      if (error) reject(new Error(error));
      else resolve(value);
    }
  }

  async #answer(call, name, args) {
    let outcome;
    try {
      outcome = `resolve(${literal(await this.#exposed.get(name)(...args))})`;
    } catch (error) {
      outcome = `reject(new Error(${literal(error.message)}))`;
    }
    if (this.#isOpen) await this.#execute(`${call}.${outcome}`);
  }
}
