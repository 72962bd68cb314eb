// `crosstally serve` as an operator runs it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { listen } from '../support/loopback.mjs';
import { clientOf, dataOf, post, startCommand, times, writeScratch } from './support.mjs';

const csvOf = (rows) =>
  `patient_id,sex,age\n${times(rows, (i) => `p${i},${i === 0 ? 'X' : 'F'},${20 + i}\n`).join('')}`;
const start = (t, ...args) => startCommand(t, writeScratch(t, 'a.csv', csvOf(51)), ...args);
const totalOf = async (url) => (await dataOf(url, 'hits{total}')).hits.total;
const count = '{file{hits{total}}}';

test('by default it masks, on loopback, for pages on this machine', async (t) => {
  const { url, said } = await start(t);
  assert.match(url, /^http:\/\/127\.0\.0\.1:\d+\/graphql$/);
  await said(/told apart by "patient_id"/);
  const result = await (await clientOf(t, [{ graphqlUrl: url }])).query({ aggregations: ['sex'] });
  assert.deepEqual([result.total, result.atMost, result.causes[0].code], [48, 52, 'masked']);
  assert.doesNotMatch(JSON.stringify(result), /"X"/);

  const from = (origin) => post(url, count, { headers: { origin } });
  const near = await from('http://localhost:8080');
  assert.equal(near.headers.get('access-control-allow-origin'), 'http://localhost:8080');
  assert.equal((await from('https://portal.example')).status, 403);
  const [renamed] = await once(request(url, { headers: { host: 'a.example' } }).end(), 'response');
  assert.match(await text(renamed), /--name/);
});

test('options choose origins, names, fields, thresholds and how the file is read', async (t) => {
  const file = writeScratch(t, 'a.txt', csvOf(51).replace('X', 'n/k').replaceAll(',', ';'));
  const { url } = await startCommand(
    ...[t, file, '--origin', 'https://portal.example/app/', '--name', 'a.example'],
    ...['--fields', 'sex,age', '--below', 'none', '--round-to', 'none'],
    ...['--load', '{"missing":["n/k"]}', '--domain', '{"fields":{"age":"keyword"}}'],
  );
  const client = await clientOf(t, [{ graphqlUrl: url }]);
  const fields = (await client.fields()).map(({ name, type }) => `${name} ${type}`);
  assert.deepEqual(fields, ['age keyword', 'sex keyword']);
  const { total, exact, aggregations } = await client.query({ aggregations: ['sex'] });
  assert.deepEqual([total, exact], [51, true]);
  assert.deepEqual(aggregations.sex.buckets.at(-1), { key: '__missing__', doc_count: 1 });

  const headers = { origin: 'https://portal.example', host: 'a.example' };
  const [preflight] = await once(request(url, { method: 'OPTIONS', headers }).end(), 'response');
  assert.equal(preflight.resume().headers['access-control-allow-origin'], headers.origin);
  assert.equal((await post(url, count, { headers: { origin: 'http://localhost' } })).status, 403);
});

test('a setting works or is refused', async (t) => {
  for (const [args, message] of [
    [['--fields', 'sexx'], /"sexx", but the file has no such field. Did you mean "sex"/],
    [['--person', 'donor'], /"donor", but the file has no such field/],
    [['--records', '--below', '5'], /cannot hide/],
    [['--below', 'few'], /whole number/],
    [['--host', ''], /IP address/],
    [['--audience', 'counts'], /together/],
    [['--load', '{"encodng":"utf-8"}'], /encodng/],
  ]) {
    const { exited, said } = await start(t, ...args);
    await said(message);
    assert.deepEqual(await exited, [1, null]);
  }
});

test('it limits the size, depth and rate of requests', async (t) => {
  const { url } = await start(t, '--rate', '7');
  const refusalOf = async (query) => {
    const reply = await post(url, query);
    return `${reply.status} ${(await reply.json()).errors[0].message}`;
  };
  assert.match(await refusalOf(count + ' '.repeat(5 << 20)), /^413 .*4 MiB/);
  assert.match(await refusalOf('{a'.repeat(30) + '}'.repeat(30)), /^400 .*20 levels/);
  assert.match(await refusalOf('{a'.repeat(12_000) + '}'.repeat(12_000)), /^400 .*(deep|levels)/);
  assert.match(await refusalOf('{...a} fragment a on Root{...a}'), /^400 .*20 levels/);
  assert.match(await refusalOf(`{file{${'hits{total} '.repeat(2000)}}}`), /^400 .*selections/);
  assert.match(await refusalOf('{file{'), /^400 Syntax/);
  assert.equal(await totalOf(url), 50);
  const { status, headers } = await post(url, count);
  assert.deepEqual([status, headers.get('retry-after') > 0], [429, true]);
});

test('it reloads a changed file without a gap, and keeps the old data if that is bad', async (t) => {
  const file = writeScratch(t, 'a.csv', csvOf(51));
  const { url, said } = await startCommand(t, file, '--rate', 'none');
  writeFileSync(`${file}.new`, csvOf(2000));
  renameSync(`${file}.new`, file);
  for (let total = 50; total !== 2000; total = await totalOf(url)) assert.equal(total, 50);

  for (const [change, message] of [
    [() => writeFileSync(file, 'patient_id,sex,age\np1,"F'), /Kept the old data/],
    [() => writeFileSync(file, csvOf(30).replace('sex', 'gender')), /lacks the field "sex"/],
    [() => writeFileSync(file, csvOf(0)), /no records/],
    [() => rmSync(file), /Cannot read/],
  ]) {
    change();
    await said(message);
    assert.equal(await totalOf(url), 2000);
  }
  writeFileSync(file, csvOf(30));
  await said(/Loaded 30 rows/);
  assert.equal(await totalOf(url), 30);
});

test('when told to stop, it finishes the request under way', async (t) => {
  const { url, child, exited } = await start(t);
  const headers = { 'content-type': 'application/json', expect: '100-continue' };
  const slow = request(url, { method: 'POST', headers });
  await once(slow, 'continue');
  child.kill('SIGTERM');
  while (await totalOf(url).catch(() => undefined));
  const [reply] = await once(slow.end(JSON.stringify({ query: count })), 'response');
  assert.match(await text(reply), /"total":50/);
  assert.deepEqual(await exited, [0, null]);
});

test('with an issuer, only its live tokens for this audience are answered', async (t) => {
  const [own, other] = await Promise.all(times(2, () => generateKeyPair('ES256')));
  const keys = [await exportJWK(own.publicKey)];
  let isDown = true;
  const { origin: issuer, stop } = await listen(({ url }, response) => {
    if (url === '/keys' && isDown) return response.writeHead(500).end();
    response.end(
      JSON.stringify(url === '/keys' ? { keys } : { issuer, jwks_uri: `${issuer}/keys` }),
    );
  });
  t.after(stop);
  const { url } = await start(t, '--issuer', issuer, '--audience', 'counts');
  const now = Math.floor(Date.now() / 1000);
  async function statusWith(claims, { privateKey } = own) {
    const token = await new SignJWT({ iss: issuer, aud: 'counts', exp: now + 600, ...claims })
      .setProtectedHeader({ alg: 'ES256' })
      .sign(privateKey);
    return (await post(url, count, { headers: { authorization: `Bearer ${token}` } })).status;
  }
  assert.equal(await statusWith({}), 503);
  isDown = false;
  assert.equal(await statusWith({}), 200);
  for (const claims of [
    { aud: 'mail' },
    { iss: `${issuer}/b` },
    { exp: now - 600 },
    { exp: undefined },
  ]) {
    assert.equal(await statusWith(claims), 401, JSON.stringify(claims));
  }
  assert.equal(await statusWith({}, other), 401);
  assert.equal((await post(url, count, { headers: { authorization: 'Bearer a.b' } })).status, 401);
  assert.equal((await post(url, count)).status, 401);
});
