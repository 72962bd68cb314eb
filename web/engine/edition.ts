// Chooses between the two builds of the engine. A page downloads only the one that it needs.
import type { Bridge } from './bridge.js';
import type { FederationOptions, Network, NodeSettings } from '../types/network.js';
import type { EmbeddedModule } from './wasm-module.js';

const fullKinds = ['opensearch', 'elasticsearch', 'couchbase', 'appsearch'];

/** The engine checks the configuration later, so nothing here may rely on its shape. */
function needsFullEdition({ network, local }: FederationOptions): boolean {
  const given = network as (Network & { network?: Network }) | null | undefined;
  const inner = given?.network ?? given;
  const nodes = [inner, inner?.remoteNodes, inner?.localNode].flat() as (NodeSettings | null)[];
  const hasLocalRecords = !!local || !!inner?.localNode?.dataUrl || !!inner?.localNode?.index;
  return (
    hasLocalRecords ||
    nodes.some(
      (node) =>
        (node?.records ?? node?.kind === 'local') || fullKinds.includes(node?.kind ?? 'arranger'),
    )
  );
}

export async function loadEdition(options: FederationOptions): Promise<EmbeddedModule<Bridge>> {
  if (!needsFullEdition(options)) return (await import('crosstally-modules/engine.js')).default;
  return (await import('crosstally-modules/full-engine.js')).default;
}
