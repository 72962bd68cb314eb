// A headless browser, with the built package served at /dist/.
import { chromium } from 'playwright-core';
import { chromiumPath } from '../../scripts/lib/install.mjs';
import { launchFirefox } from '../firefox/driver.mjs';
import { launchWebKit } from '../webkit/driver.mjs';
import { serveFolders } from './static-server.mjs';

const quietFlags = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

async function launchChromium({ args, loopbackNames, backForwardCache }) {
  const rules = loopbackNames.map((name) => `MAP ${name} 127.0.0.1`).join();
  const naming = rules ? ['--no-proxy-server', `--host-resolver-rules=${rules}`] : [];
  const executablePath = await chromiumPath();
  const ignoreDefaultArgs = backForwardCache ? ['--disable-back-forward-cache'] : [];
  return chromium.launch({
    executablePath,
    ignoreDefaultArgs,
    args: [...quietFlags, ...naming, ...args],
  });
}

const launchers = { chromium: launchChromium, firefox: launchFirefox, webkit: launchWebKit };
export const browserName = process.env.CROSSTALLY_BROWSER || 'chromium';
if (!Object.hasOwn(launchers, browserName)) {
  throw new Error(`CROSSTALLY_BROWSER is "${browserName}": use chromium, firefox or webkit.`);
}

/**
 * `folders` and `headers` are those of `serveFolders`. `loopbackNames` are host names that lead to
 * this machine, and `args` are extra flags for Chromium alone. `backForwardCache` turns on that
 * cache, which users have and Playwright turns off.
 */
export async function startBrowser({
  folders,
  headers,
  args = [],
  loopbackNames = [],
  backForwardCache,
} = {}) {
  const browser = await launchers[browserName]({ args, loopbackNames, backForwardCache });
  const server = await serveFolders(folders, { headers });

  /**
   * Opens a page with cookies and caches of its own. `errors` collects uncaught exceptions,
   * unhandled rejections, policy violations and crashes; `messages` holds the console's lines.
   */
  async function openPage(path = '/', contextOptions = {}) {
    const page = await browser.newPage(contextOptions);
    const errors = [];
    const messages = [];
    page.on('pageerror', (error) => {
      // Firefox reports here a request that got no readable reply, though the page caught it.
      if (!/^Cross-Origin Request Blocked/.test(error.message))
        errors.push(error.stack || error.message);
    });
    page.on('crash', () => errors.push('The page crashed.'));
    page.on('console', (message) => {
      messages.push(message.text());
      // Other console errors are expected: the browser logs one for every failed request.
      if (/Content.Security.Policy/i.test(message.text())) errors.push(message.text());
    });
    await page.goto(new URL(path, server.origin).href);
    return { page, errors, messages, close: () => page.close() };
  }

  async function stop() {
    await browser.close();
    await server.stop();
  }
  return { browser, origin: server.origin, openPage, stop };
}
