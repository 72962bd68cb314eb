// Chooses between the two builds of the engine. The larger is a download of its own.
import counting from 'crosstally-modules/engine.js';
import type { FederationOptions, Network, NodeSettings } from './network.js';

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

export async function loadEdition(options: FederationOptions): Promise<typeof counting> {
  if (!needsFullEdition(options)) return counting;
  return (await import('crosstally-modules/full-engine.js')).default;
}
