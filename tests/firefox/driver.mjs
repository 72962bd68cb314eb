// A stock Firefox, through WebDriver BiDi. Playwright needs commands that Firefox ESR lacks, so
// Puppeteer drives it. The tests use only what the two libraries' pages have in common.
import { fileURLToPath } from 'node:url';
import { firefoxPath, npmPackages } from '../../scripts/lib/install.mjs';

// Beside those that Puppeteer sets. With no proxy and no DNS, only loopback is left.
const quietPreferences = {
  'network.proxy.type': 0,
  'network.dns.disabled': true,
  'network.trr.mode': 5,
  'network.captive-portal-service.enabled': false,
  'dom.push.connection.enabled': false,
  'browser.region.network.url': '',
};

/** Resolves to the browser's path. */
export async function installFirefox() {
  await npmPackages(fileURLToPath(new URL('.', import.meta.url)));
  return firefoxPath();
}

export async function launchFirefox({ loopbackNames }) {
  const executablePath = await installFirefox();
  const { launch } = await import('puppeteer-core');
  const browser = await launch({
    browser: 'firefox',
    executablePath,
    extraPrefsFirefox: { ...quietPreferences, 'network.dns.localDomains': loopbackNames.join() },
    // Otherwise Firefox keeps every reply for the driver, which takes time and memory.
    networkEnabled: false,
    timeout: 180_000,
    protocolTimeout: 0,
  });
  return {
    // As in Playwright, each page has cookies and caches of its own.
    newPage: async () => (await browser.createBrowserContext()).newPage(),
    close: () => browser.close(),
  };
}
