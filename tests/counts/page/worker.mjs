import { createFederation } from '/dist/index.js';

self.onmessage = async ({ data: { network, request } }) => {
  try {
    self.postMessage(await (await createFederation({ network })).query(request));
  } catch (error) {
    self.postMessage({ error: String(error) });
  }
};
