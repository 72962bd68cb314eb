// Headless Chromium, with the built package served at /dist/.
import { chromium } from 'playwright-core';
import { chromiumPath } from '../../scripts/lib/install.mjs';
import { serveFolders } from './static-server.mjs';

const quietFlags = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

/** `folders` and `headers` are those of `serveFolders`; `args` are extra Chromium flags. */
export async function startBrowser({ folders, headers, args = [] } = {}) {
  const executablePath = await chromiumPath();
  const browser = await chromium.launch({ executablePath, args: [...quietFlags, ...args] });
  const server = await serveFolders(folders, { headers });

  /**
   * Opens a page with cookies and caches of its own. `errors` collects uncaught exceptions,
   * unhandled rejections, policy violations and crashes; `messages` holds the console's lines.
   */
  async function openPage(path = '/', contextOptions = {}) {
    const page = await browser.newPage(contextOptions);
    const errors = [];
    const messages = [];
    page.on('pageerror', (error) => errors.push(error.stack || error.message));
    page.on('crash', () => errors.push('The page crashed.'));
    page.on('console', (message) => {
      messages.push(message.text());
      // Other console errors are expected: the browser logs one for every failed request.
      if (/Content Security Policy/i.test(message.text())) errors.push(message.text());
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
