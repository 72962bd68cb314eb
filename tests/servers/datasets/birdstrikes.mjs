// The portal's FAA wildlife strike reports, on three differently set up Arranger servers.
import { strikeRegions } from '../../../demo/showcase/birdstrikes.mjs';
import { mappingsOf } from './mappings.mjs';

const servers = { north: { version: '3.0.4' }, south: { production: true } };

/** 10,000 real records on three nodes. Only the west has `weekday`. */
export async function birdstrikes() {
  const nodes = (await strikeRegions()).map(({ fields, ...region }) => ({
    ...region,
    ...servers[region.nodeId],
    mappings: mappingsOf(fields),
  }));
  return { name: 'birdstrikes', documentType: 'strike', nodes };
}
