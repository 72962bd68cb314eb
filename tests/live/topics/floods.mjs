import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { faults } from '../../servers/index.mjs';
import { assertRefused, testBoth } from '../network.mjs';

testBoth('a reply that never ends fails its node, and the engine lives on', (transport) =>
  assertRefused(transport, faults.unending({ floods: true }), /64 MiB/),
);

// It never ends, so only counting what is unpacked can refuse it before the deadline.
testBoth('so does one that passes the limit only when unpacked', (transport) => {
  const body = new Readable({ read() {} });
  body.push(gzipSync(Buffer.alloc(80 * 2 ** 20, ' ')));
  const headers = { 'content-encoding': 'gzip' };
  return assertRefused(transport, faults.respond({ headers, body }), /64 MiB/);
});
