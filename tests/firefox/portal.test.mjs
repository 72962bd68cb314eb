process.env.CROSSTALLY_BROWSER = 'firefox';
await import('../portal/any-browser.mjs');
