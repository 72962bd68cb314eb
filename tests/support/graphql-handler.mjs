// Serves any GraphQL schema over HTTP, to any page.
import { createHandler } from 'graphql-http/lib/use/http';

export function handlerFor(schema) {
  const answer = createHandler({ schema, context: () => ({}) });
  return (request, response) => {
    response.setHeader('Access-Control-Allow-Origin', '*');
    response.setHeader('Access-Control-Allow-Headers', 'Content-Type');
    if (request.method === 'OPTIONS') response.writeHead(204).end();
    else void answer(request, response);
  };
}
