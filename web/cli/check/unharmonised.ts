import type { Network, NodeSettings } from 'crosstally';
import { networkOf, type NetworkSource } from '../network-file.js';

// These speak of the network's fields, values or entities.
const harmonising = ['fieldMap', 'valueMap', 'documents', 'singleValued', 'textFields'];

/** A network of this node alone, in its own names and values but for the `maps` given here. */
export function alone(
  settings: NodeSettings,
  { folder, content }: NetworkSource,
  {
    dictionary,
    ...maps
  }: Pick<NodeSettings, 'fieldMap' | 'valueMap'> & Pick<Network, 'dictionary'> = {},
): NetworkSource {
  const { remoteRequests, localNode } = networkOf(content);
  const kept = Object.entries(settings).filter(([key]) => !harmonising.includes(key));
  const node = { ...Object.fromEntries(kept), ...maps };
  const nodes = settings === localNode ? { localNode: node } : { remoteNodes: [node] };
  return { folder, content: { ...nodes, remoteRequests, dictionary } };
}
