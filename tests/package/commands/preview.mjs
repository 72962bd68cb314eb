import assert from 'node:assert/strict';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { expect, workplace } from './support.mjs';

/** Unlike `fetch`, it sends the path and the host as they are given. */
async function ask(address, path, options) {
  const [response] = await once(get(address, { path, agent: false, ...options }), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export default function (stage) {
  test('preview serves its folder on loopback, and nothing outside it or hidden', async (t) => {
    const { run, preview, path, write } = workplace(stage.project, {
      'private.txt': 'private',
      'site-private/file.txt': 'private',
      'site/.env': 'private',
      'site/data/é #1.csv': 'a,b',
    });
    await expect(0, run('init', 'site'));
    symlinkSync(path('private.txt'), path('site/link.txt'));
    symlinkSync(path('site-private'), path('site/linked'));
    const address = await preview(t, 'site');
    assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/$/);

    assert.match((await ask(address, '/?view=records')).body, /<!doctype html>/);
    assert.match((await ask(address, '/assets/portal.js')).headers['content-type'], /javascript/);
    write('site/data/é #1.csv', 'edited');
    const data = await ask(address, `/data/${encodeURIComponent('é #1.csv')}`);
    assert.deepEqual([data.body, data.headers['cache-control']], ['edited', 'no-store']);

    const outside = ['/../private.txt', '/%2e%2e%2fprivate.txt', '/../site-private/file.txt'];
    const others = ['/link.txt', '/linked/file.txt', '/.env', '/data/', '/data', '/%', '/%00'];
    for (const target of [...outside, ...others]) {
      assert.equal((await ask(address, target)).status, 404, target);
    }
    assert.equal((await ask(address, '/', { headers: { host: 'other.example' } })).status, 403);
    assert.equal((await ask(address, '/', { method: 'PUT' })).status, 405);

    const taken = await expect(1, run('preview', 'site', '--port', new URL(address).port));
    assert.match(taken.stderr, /--port.*in use/);
    assert.match((await expect(1, run('preview', '.'))).stderr, /not a portal folder/);
  });
}
