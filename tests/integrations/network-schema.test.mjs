// network.schema.json must accept and refuse what the engine does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv } from 'ajv';
import { createFederation } from '../../dist/index.js';
import { root } from '../../scripts/lib/shell.mjs';

const schema = JSON.parse(readFileSync(join(root, 'network.schema.json')));
const isValid = new Ajv({ strictTypes: true, allowUnionTypes: true }).compile(schema);
const { properties } = schema.definitions.node;

const node = { displayName: 'A', graphqlUrl: 'http://127.0.0.1/graphql', documentType: 'file' };
const withNode = (settings) => ({ remoteNodes: [{ ...node, ...settings }] });

async function assertVerdict(network, expected) {
  const engine = await createFederation({ network }).then(
    (federation) => (federation.close(), true),
    (error) => (assert.equal(error.code, 'invalid_config'), false),
  );
  const verdicts = { engine, schema: isValid(JSON.parse(JSON.stringify(network))) };
  assert.deepEqual({ network, ...verdicts }, { network, engine: expected, schema: expected });
}

// For each setting: a value that is good, then some that are bad.
const settings = {
  displayName: ['B', '', 1, undefined],
  nodeId: ['a', '', 1],
  kind: ['arranger', 1],
  graphqlUrl: [
    'https://a.example',
    'a.example/graphql',
    'ftp://a.example',
    'https://u:p@a.example',
    undefined,
  ],
  documentType: ['_file2', 'my-file', undefined],
  requests: [{ headers: ['Authorization'] }, { headers: 'Authorization' }, { headers: ['A: b'] }],
  fields: [
    Object.fromEntries(
      properties.fields.additionalProperties.enum.map((type) => [`a_${type}`, type]),
    ),
    {},
    { a: 'colour' },
  ],
  fieldMap: [{ a: 'b' }, { a: 1 }],
  valueMap: [
    { a: { F: 'Female', 1: true } },
    { a: 'b' },
    { a: { x: '__missing__' } },
    { a: { __missing__: 'x' } },
  ],
  filter: [{ op: 'and', content: [] }, 'a', {}],
  records: [true, 'yes'],
  textFields: [['a'], 'a', [1]],
  permissions: [['read'], [1]],
  timeoutMs: [0.5, 0, '5'],
  retries: [10, 11, -1, 1.5],
  credentials: ['include', 'omit'],
  allowGet: [false, 0],
  portalUrl: ['https://a.example/explore?x=@', 'javascript:void 0'],
};

test('agrees with the engine on each setting of a node', async () => {
  for (const [name, [good, ...bad]] of Object.entries(settings)) {
    await assertVerdict(withNode({ [name]: good }), true);
    for (const value of bad) await assertVerdict(withNode({ [name]: value }), false);
  }
});

const kinds = {
  opensearch: { idField: ['id', 1] },
  elasticsearch: {},
  couchbase: { bucket: ['b', 1, undefined], scope: ['s', undefined] },
  appsearch: {
    fields: [{ a: 'keyword' }, undefined],
    filterKey: ['all', 1],
    notOperator: ['NE', 1],
    idField: ['key', 1],
    pageSize: [10_000, 10_001, 0],
    textClause: [{ field: 'a', op: 'MATCH' }, { field: 'a' }],
  },
};

test('agrees with the engine on the settings of each kind', async () => {
  for (const [kind, own] of Object.entries(kinds)) {
    const cases = Object.entries({
      url: [node.graphqlUrl, undefined],
      index: ['a', undefined],
      ...own,
    });
    const good = {
      displayName: 'A',
      kind,
      ...Object.fromEntries(cases.map(([name, [value]]) => [name, value])),
    };
    await assertVerdict([good], true);
    for (const [name, [, ...bad]] of cases) {
      for (const value of bad) await assertVerdict([{ ...good, [name]: value }], false);
    }
  }
});

test('agrees with the engine on the forms of a network', async () => {
  const network = { $schema: 'network.schema.json', ...withNode({ ownSetting: 1 }) };
  for (const form of [network, { network }, [node], { network: [node] }, { localNode: node }]) {
    await assertVerdict(form, true);
  }
  await assertVerdict({ localNode: { ...node, documentType: undefined } }, false);
  await assertVerdict({ network: { remoteNodes: node } }, false);
  await assertVerdict({ ...network, remoteRequests: { headers: [1] } }, false);
});

test('describes every setting that the types declare', () => {
  const types = readFileSync(join(root, 'dist/network.d.ts'), 'utf8');
  const [declared] = /interface NodeSettings \{.*?\n\}/s.exec(types);
  const names = [...declared.matchAll(/^ {4}(\w+)\??:/gm)].map(([, name]) => name);
  assert.ok(names.includes('displayName'));
  assert.deepEqual(
    names.filter((name) => !properties[name]),
    [],
  );
});
