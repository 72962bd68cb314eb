import { json } from 'node:stream/consumers';
import { listen } from '../../support/loopback.mjs';

/** `answer({ method, url, body })` gives a JSON body, or `[status, body]`. `requests` logs them. */
export async function serveJson(answer) {
  const requests = [];
  const server = await listen(async (incoming, response) => {
    const { method, url } = incoming;
    const request = { method, url, body: method === 'POST' ? await json(incoming) : undefined };
    requests.push(request);
    const reply = await (async () => answer(request))().catch((error) => [
      400,
      { status: 'fail', error: error.message },
    ]);
    const [status, body] = Array.isArray(reply) ? reply : [200, reply];
    response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(body));
  });
  return { ...server, requests };
}
