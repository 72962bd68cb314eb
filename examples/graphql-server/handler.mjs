// GraphQL over HTTP, by GET and POST. A real deployment would use a GraphQL server library, and
// decide who may ask: this one answers any page.
import { json } from 'node:stream/consumers';
import { graphql } from 'graphql';

export async function operationOf(request) {
  if (request.method === 'POST') return json(request);
  const parameters = new URL(request.url, 'http://localhost').searchParams;
  return { query: parameters.get('query'), variables: JSON.parse(parameters.get('variables')) };
}

export const handlerFor = (schema) => async (request, response) => {
  response.setHeader('Access-Control-Allow-Origin', '*');
  response.setHeader('Access-Control-Allow-Headers', 'Content-Type');
  if (request.method === 'OPTIONS') return void response.writeHead(204).end();

  const reply = await operationOf(request)
    .then(({ query, variables }) => graphql({ schema, source: query, variableValues: variables }))
    .catch(({ message }) => ({ errors: [{ message }] }));
  response.writeHead('data' in reply ? 200 : 400, { 'Content-Type': 'application/json' });
  response.end(JSON.stringify(reply));
};
