// Nodes that speak Arranger's GraphQL over HTTP, each made of a local index and our schema.
import { graphql } from 'graphql';
import { createSchema } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';
import { operationOf } from '../../examples/graphql-server/handler.mjs';
import { listen } from '../../tests/support/loopback.mjs';
import { strikeRegions } from './birdstrikes.mjs';

export const documentType = 'strike';

/** The data are all public; one node holds some back so that signing in has something to show. */
export const isForMembers = (nodeId, record) =>
  nodeId === 'south' && record.aircraft.operator === 'MILITARY';

export async function schemaOf(fields, records) {
  const local = await createLocalIndex({ domain: { index: documentType, fields } });
  await local.load(records);
  return createSchema(await createFederation({ local }), { documentType });
}

/** `schemaFor(request)` gives nothing if the request's token is bad. */
export function serveGraphql(schemaFor) {
  async function answer(request) {
    if (request.method === 'OPTIONS') return [200, {}];
    const schema = await schemaFor(request);
    if (!schema) return [401, { message: 'The token is not valid.' }];
    const { query: source, variables: variableValues } = await operationOf(request);
    return [200, await graphql({ schema, source, variableValues, contextValue: {} })];
  }
  return listen(async (request, response) => {
    const refuse = ({ message }) => [400, { errors: [{ message }] }];
    const [status, body] = await answer(request).catch(refuse);
    response.writeHead(status, {
      'Content-Type': 'application/json',
      'Cache-Control': 'no-store',
      'Access-Control-Allow-Origin': '*',
      'Access-Control-Allow-Headers': 'Authorization, Content-Type',
      'Access-Control-Max-Age': '600',
    });
    response.end(JSON.stringify(body));
  });
}

export async function startOwnNodes(provider) {
  const servers = [];
  const nodes = [];
  for (const { nodeId, name, fields, records } of await strikeRegions()) {
    const open = records.filter((record) => !isForMembers(nodeId, record));
    const hasMore = open.length < records.length;
    const forAnyone = await schemaOf(fields, open);
    const forMembers = hasMore ? await schemaOf(fields, records) : forAnyone;
    const server = await serveGraphql(async ({ headers: { authorization } }) =>
      authorization ? (await provider.accepts(authorization)) && forMembers : forAnyone,
    );
    servers.push(server);
    nodes.push({
      nodeId,
      displayName: name,
      documentType,
      graphqlUrl: `${server.origin}/graphql`,
      ...(hasMore && { requests: { headers: ['Authorization'] } }),
    });
  }
  return { nodes, stop: () => Promise.all(servers.map((server) => server.stop())) };
}
