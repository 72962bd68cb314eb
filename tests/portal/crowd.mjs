// A network of 50 nodes and 200 fields. Five local indexes stand in for it, each under ten URLs.
import { documentType, nodeOf, serveGraphql } from '../../demo/showcase/own-nodes.mjs';
import { mappingsOf } from '../servers/datasets/mappings.mjs';

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const padded = (number) => String(number).padStart(3, '0');

function contentOf(variant) {
  // Each lacks a few of the fields.
  const numbers = times(200, (i) => i).filter((i) => i < 150 || i % 5 !== variant);
  const row = (valueOf) =>
    Object.fromEntries(numbers.map((i) => [`field_${padded(i)}`, valueOf(i)]));
  const isNumber = (i) => i % 10 === 9;
  const records = times(60 + 15 * variant, (r) =>
    row((i) => {
      const spread = ((r + variant) * (2 * i + 7)) % 101;
      return isNumber(i) ? spread : `Value ${Math.floor(spread ** 2 / 900)}`;
    }),
  );
  return { fields: row((i) => (isNumber(i) ? 'integer' : 'keyword')), records };
}

export async function startCrowd() {
  const contents = times(5, contentOf);
  const served = await Promise.all(contents.map(({ fields, records }) => nodeOf(fields, records)));
  const servers = await Promise.all(times(50, (i) => serveGraphql(() => served[i % 5])));
  const nodes = times(50, (i) => {
    const { fields, records } = contents[i % 5];
    return { nodeId: `n${i}`, name: `Centre ${padded(i)}`, mappings: mappingsOf(fields), records };
  });
  const remoteNodes = nodes.map(({ nodeId, name }, i) => ({
    nodeId,
    displayName: name,
    documentType,
    graphqlUrl: `${servers[i].origin}/graphql`,
  }));
  return {
    dataset: { nodes },
    network: { remoteNodes },
    stop: () => Promise.all(servers.map((server) => server.stop())),
  };
}
