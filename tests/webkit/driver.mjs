// WebKitGTK, the engine of Safari, through its WebDriver server on a virtual display.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request as forward } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { webkitDriverPath, xvfbPath } from '../../scripts/lib/install.mjs';
import { listen } from '../support/loopback.mjs';
import { WebKitPage } from './page.mjs';

/** Resolves to the paths of the driver and of the display's server. */
export const installWebKit = async () => [await webkitDriverPath(), await xvfbPath()];

/** Starts a program that ends, with its children, on `stop` or when this process does. */
function start(program, args, options) {
  const child = spawn(program, args, { detached: true, stdio: 'ignore', ...options });
  function stop() {
    process.off('exit', stop);
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
  }
  process.on('exit', stop);
  return { child, stop };
}

async function freeOrigin() {
  const server = await listen(() => {});
  await server.stop();
  return server.origin;
}

async function command(method, url, body, patienceMs = 120_000) {
  // The driver never answers once its browser has crashed.
  const signal = AbortSignal.timeout(patienceMs);
  const response = await fetch(url, { method, body: body && JSON.stringify(body), signal });
  const { value } = await response.json();
  if (!response.ok) throw new Error(`WebKit's driver says ${value.error}: ${value.message}`);
  return value;
}

/** A proxy that leads these host names to this machine, and no other name anywhere. */
function proxyFor(loopbackNames) {
  return listen((request, response) => {
    const { hostname, port, pathname, search } = new URL(request.url);
    if (!loopbackNames.includes(hostname)) return void response.destroy();
    const { method, headers } = request;
    const onward = forward({ host: '127.0.0.1', port, path: pathname + search, method, headers });
    onward.on('response', (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    onward.on('error', () => response.destroy());
    request.pipe(onward);
  });
}

async function openSession(origin, driver, httpProxy) {
  while (!(await command('GET', `${origin}/status`, undefined, 5_000).catch(() => undefined))) {
    if (driver.child.exitCode !== null) throw new Error("WebKit's driver did not start.");
    await sleep(50);
  }
  const proxy = { proxyType: 'manual', httpProxy, noProxy: ['127.0.0.1', 'localhost'] };
  const capabilities = { alwaysMatch: { timeouts: { script: null }, proxy } };
  const { sessionId } = await command('POST', `${origin}/session`, { capabilities }, 20_000);
  return (path, body) => command('POST', `${origin}/session/${sessionId}/${path}`, body);
}

/** A driver holds one session, so each page has a browser, cookies and caches of its own. */
async function openPage(driverPath, display, httpProxy) {
  const env = { ...process.env, DISPLAY: display, WEBKIT_DISABLE_COMPOSITING_MODE: '1' };
  // On a busy machine the driver sometimes never opens its session. No test has run by then.
  for (let triesLeft = 5; ; triesLeft--) {
    const origin = await freeOrigin();
    const driver = start(driverPath, [`--port=${new URL(origin).port}`], { env });
    try {
      return new WebKitPage(await openSession(origin, driver, httpProxy), driver.stop);
    } catch (error) {
      driver.stop();
      if (triesLeft === 0) throw error;
    }
  }
}

export async function launchWebKit({ loopbackNames }) {
  const [driverPath, displayPath] = await installWebKit();
  // A display resets when its last client leaves, and a browser that is starting then dies.
  const xvfb = start(displayPath, ['-displayfd', '1', '-noreset', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(xvfb.child.stdout, 'data');
  const display = `:${String(number).trim()}`;
  const proxy = await proxyFor(loopbackNames);
  const pages = [];
  return {
    async newPage() {
      const page = await openPage(driverPath, display, new URL(proxy.origin).host);
      pages.push(page);
      return page;
    },
    async close() {
      await Promise.all(pages.map((page) => page.close()));
      xvfb.stop();
      await proxy.stop();
    },
  };
}
