// The demonstration with no node server: each node is a file that the browser indexes.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { bundlePortal } from '../../scripts/lib/portal.mjs';
import { strikeRegions } from './birdstrikes.mjs';
import { networkSettings, nodeSettings, portalSettings } from './settings.mjs';

export async function writeStaticDemo(folder) {
  await bundlePortal(folder);
  mkdirSync(join(folder, 'data'), { recursive: true });
  const remoteNodes = (await strikeRegions()).map(({ nodeId, name, fields, records }) => {
    const dataUrl = `data/${nodeId}.json`;
    writeFileSync(join(folder, dataUrl), JSON.stringify(records));
    return {
      nodeId,
      displayName: name,
      kind: 'local',
      dataUrl,
      domain: { fields },
      ...nodeSettings,
    };
  });
  const content = { portal: portalSettings, network: { ...networkSettings, remoteNodes } };
  writeFileSync(join(folder, 'network.json'), JSON.stringify(content, null, 2));
}
