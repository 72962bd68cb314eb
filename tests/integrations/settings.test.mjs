// A setting works or is refused, with a message that names the cure.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { createFederation } from '../../dist/index.js';
import { createLocalIndex } from '../../dist/local.js';

const url = 'http://127.0.0.1/unused';
const arranger = { displayName: 'A', graphqlUrl: url, documentType: 'file' };
const file = { displayName: 'F', kind: 'local', dataUrl: url };
const opensearch = { displayName: 'O', kind: 'opensearch', url, index: 'i' };

const assertRefused = (options, message) =>
  assert.rejects(createFederation(options), { code: 'invalid_config', message });
const assertAccepted = async (options) => (await createFederation(options)).close();

test('an unknown key is refused on every kind and at every depth', async () => {
  const clause = { op: 'in', content: { fieldName: 'a', value: 1, negate: true } };
  for (const [node, message] of [
    [{ ...file, filters: {} }, /"filters"\. Did you mean "filter"/],
    [{ ...file, valuemap: {} }, /Did you mean "valueMap"/],
    [{ ...file, permission: [] }, /Did you mean "permissions"/],
    [{ ...file, record: false }, /Did you mean "records"/],
    [{ ...file, domain: { feilds: {} } }, /\[0\]\.domain has .* Did you mean "fields"/],
    [{ ...file, acceptDoubts: 'yes' }, /acceptDoubts must be true or false/],
    ...['headerRow', 'encoding', 'decimal', 'dateOrder'].map((key) => [
      { ...file, [key]: 1 },
      /It belongs under load/,
    ]),
    [{ ...file, load: { headerrow: 2 } }, /\.load has .*Did you mean "headerRow"/],
    [{ ...file, index: 'a' }, /"index"\. It belongs under domain/],
    [{ ...arranger, minCount: 5 }, /"minCount"\. The keys here are allowGet, /],
    [{ ...arranger, scale: null }, /"scale"\. The keys here/],
    [{ ...arranger, idField: 'a' }, /unknown key "idField"/],
    [{ ...arranger, headers: [] }, /It belongs under requests/],
    [{ ...arranger, requests: { token: 'a' } }, /\[0\]\.requests has the unknown key "token"/],
    [{ ...arranger, filter: { op: 'and', content: [clause] } }, /content\[0\]\.content .*"negate"/],
    [{ ...opensearch, documentType: 'file' }, /unknown key "documentType"/],
    [{ displayName: 'F', dataUrl: url }, /add "kind": "local"/],
    [{ displayName: 'O', url, index: 'i' }, /has a url but no kind/],
    [{ displayName: 'A', graphQLUrl: url }, /graphqlUrl is missing.*Is "graphQLUrl" a misspelling/],
  ]) {
    await assertRefused({ network: [node] }, message);
  }
});

test('a key in the wrong place is told where it belongs', async () => {
  const network = { remoteNodes: [arranger] };
  await assertRefused({ network: { network, localNode: file } }, /It belongs under network/);
  await assertRefused({ network: { network: { ...network, portal: {} } } }, /further out/);
  await assertRefused({ network: { remotenodes: [arranger] } }, /Did you mean "remoteNodes"/);
});

test('notes are allowed beside any setting', async () => {
  const note = { 'x-note': { any: 1 }, $schema: 'a' };
  const remoteNodes = [{ ...file, ...note, requests: note, domain: note }];
  await assertAccepted({ network: { ...note, network: { ...note, remoteNodes } } });
});

test('a key that the text of network.json has twice is refused', async () => {
  const entry = JSON.stringify(file);
  await assertAccepted({ network: `\uFEFF {"localNode":${entry}}` });
  await assertRefused(
    { network: `{"network":{"localNode":${entry},"local\\u004eode":${entry}}}` },
    /network\.localNode twice.*"kind": "local"/,
  );
  await assertRefused(
    { network: `[${entry},{"valueMap":{"sex":{"F":[1],"M":2,"F":3}}}]` },
    /has \[1\]\.valueMap\.sex\.F twice/,
  );
  await assertRefused({ network: '{\n"remoteNodes":[],\n}' }, /not valid JSON at line 3/);
});

test('a kind of your own declares its settings', async () => {
  const own = {
    discover: () => ({ fields: { a: 'keyword' } }),
    answer: ({ probes }, { node }) => ({ answers: probes.map(() => ({ count: node.size })) }),
  };
  const network = [{ displayName: 'K', kind: 'own', size: 7 }];
  await assertRefused({ network, kinds: { own } }, /unknown key "size"/);
  await assertRefused(
    { network, kinds: { own: { ...own, settings: ['size'], capabilities: { term: true } } } },
    /kinds\.own\.capabilities .*Did you mean "terms"/,
  );
  const kinds = { own: { ...own, settings: ['size'] } };
  const federation = await createFederation({ network, kinds });
  assert.equal((await federation.query()).total, 7);
  federation.close();
});

test('a map or list that names no field fails its node, and says why', async (t) => {
  const local = await createLocalIndex();
  t.after(() => local.close());
  await local.load([{ id: 1, sexe: 'F' }]);
  const fieldMap = { sex: 'sexe' };
  const query = async (settings) => {
    const network = { localNode: { displayName: 'L', ...settings } };
    const federation = await createFederation({ network, local });
    t.after(() => federation.close());
    return federation.query({ filters: { op: 'in', content: { fieldName: 'sex', value: 'W' } } });
  };
  const valueMap = { sex: { F: 'W' } };
  assert.equal((await query({ fieldMap, valueMap, singleValued: ['sex'] })).total, 1);

  for (const [settings, message] of [
    [{ fieldMap: { sexe: 'sex' }, valueMap }, /wrong way round: write "sex": "sexe"/],
    [{ fieldMap: { sex: 'sexes' } }, /fieldMap names "sexes".*Did you mean "sexe"/],
    [{ fieldMap, valueMap: { sexe: { F: 'W' } } }, /valueMap .*node's own name.*"sex"/],
    [{ fieldMap, textFields: ['title'] }, /textFields names "title"/],
    [{ fieldMap, singleValued: ['sx'] }, /singleValued names "sx".*Did you mean "sex"/],
  ]) {
    const { complete, nodes } = await query(settings);
    assert.deepEqual(
      [complete, nodes[0].status, nodes[0].reason],
      [false, 'ERROR', 'invalid_config'],
    );
    assert.match(nodes[0].errors, message);
    const declared = { ...arranger, fields: { sexe: 'keyword' }, ...settings };
    await assertRefused({ network: [declared] }, message);
  }
});

test('an uncaught error in Node prints a few readable lines', () => {
  const dist = (name) => JSON.stringify(new URL(`../../dist/${name}.js`, import.meta.url));
  for (const [code, message] of [
    [`await (await import(${dist('index')})).createFederation({ network: [{}] })`, /is missing/],
    [
      `await (await import(${dist('local')})).createLocalIndex({ domain: { a: 1 } })`,
      /unknown key/,
    ],
  ]) {
    const { stderr } = spawnSync(process.execPath, ['--input-type=module', '-e', code], {
      encoding: 'utf8',
    });
    assert.match(stderr, message);
    assert.ok(stderr.length < 2_000, stderr.slice(0, 3_000));
  }
});
