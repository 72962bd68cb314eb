// Compiled, never run: network.json is taken as TypeScript imports it.
import { createFederation } from 'crosstally';
import file from './network.json' with { type: 'json' };

await createFederation({ network: file });
await createFederation({ network: file.network });
await createFederation({ network: file.network.remoteNodes });

// @ts-expect-error A setting's name is still checked,
await createFederation({ network: [{ displayName: 'A', feildMap: {} }] });
// @ts-expect-error and so is its type.
await createFederation({ network: [{ displayName: 'A', records: 'yes' }] });
