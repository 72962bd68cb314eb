// A real OpenSearch on a free loopback port.
import { condaEnvironment } from '../../scripts/lib/install.mjs';
import { announce } from '../../scripts/lib/shell.mjs';
import { startChild } from './child.mjs';

// Later Java versions reject the Security Manager that this OpenSearch needs.
const packages = ['opensearch=2.19.1', 'openjdk=21.0.10'];

/** Resolves to `{ url, stop }`. A server named by CROSSTALLY_OPENSEARCH_URL is used and left running. */
export async function startOpenSearch() {
  const shared = process.env.CROSSTALLY_OPENSEARCH_URL;
  if (shared) return { url: shared.replace(/\/$/, ''), stop: async () => {} };

  const prefix = await condaEnvironment('opensearch', packages);
  announce('Starting OpenSearch');
  const script = new URL('processes/opensearch.mjs', import.meta.url);
  return startChild('OpenSearch', script, { prefix });
}
