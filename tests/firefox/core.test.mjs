// The topics where browsers differ most: transports, CORS, redirects and aborting.
process.env.CROSSTALLY_BROWSER = 'firefox';
await import('./topics.mjs');
