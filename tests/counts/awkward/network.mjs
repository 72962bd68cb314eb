import { after } from 'node:test';
import { awkward, startNetwork } from '../../servers/index.mjs';
import { networkView } from '../../support/network-view.mjs';
import { proxiedNetwork } from '../../support/proxied-network.mjs';
import { assertAgrees } from '../checks.mjs';

export const dataset = awkward();
// Arranger hides a top-level field named id.
export const types = new Map([...networkView(dataset).types].filter(([name]) => name !== 'id'));
const running = await startNetwork(dataset, { hub: false });
after(running.stop);
export const { opensearchUrl } = running;
export const { nodes, proxies, federate } = await proxiedNetwork(running.network.remoteNodes);

/** Checks requests against the direct count on a new federation, and gives the last result. */
export async function agree(...requests) {
  const federation = await federate();
  let result;
  for (const request of requests) result = await assertAgrees(federation, dataset, request);
  return result;
}
