// WebKit's driver is packaged for Linux alone.
if (process.platform === 'linux') {
  process.env.CROSSTALLY_BROWSER = 'webkit';
  await import('../portal/any-browser.mjs');
}
