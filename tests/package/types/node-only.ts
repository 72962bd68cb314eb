// Compiled, never run: with Node's types, and none of the DOM's.
import { createFederation } from 'crosstally';
import { createLocalIndex, createOpenSearchWriter } from 'crosstally/local';

const local = await createLocalIndex();
await local.load(new Blob(['sex\nFemale\n']), { signal: AbortSignal.timeout(1000) });
await createFederation({ local, fetch });
const target = { domain: { index: 'donors' }, url: 'https://oslo.example' };
await createOpenSearchWriter({ ...target, headers: { Authorization: 'Basic eDp5' } });

// @ts-expect-error A name that is missing would have made this "any".
await createOpenSearchWriter({ ...target, headers: 1 });
// @ts-expect-error The same for events.
await local.apply(1);
