// Compiled, never run: the DOM's own classes fit the types that stand in for them.
import { createLocalIndex, createOpenSearchWriter } from 'crosstally/local';

await (await createLocalIndex()).apply(new EventSource('/changes'));
await createOpenSearchWriter({ domain: { index: 'donors' }, url: '/', headers: new Headers() });
