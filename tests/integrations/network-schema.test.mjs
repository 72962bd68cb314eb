// network.schema.json and the TypeScript types must accept and refuse what the engine does.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Ajv } from 'ajv';
import ts from 'typescript';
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
  requests: [
    { headers: ['Authorization'] },
    { headers: 'Authorization' },
    { headers: ['A: b'] },
    { header: [] },
  ],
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
  singleValued: [['a'], 'a', [1]],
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
  guppy: {
    index: ['subject', 'a-b', undefined],
    idField: ['key', 1, ''],
    missingLabel: ['No Data', 1, ''],
    masking: [{ below: 50 }, { roundTo: 5 }, { below: 5, shownAs: 5 }],
  },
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
  const network = { $schema: 'network.schema.json', ...withNode({ 'x-owner': 1 }) };
  for (const form of [network, { network }, [node], { network: [node] }, { localNode: node }]) {
    await assertVerdict(form, true);
  }
  await assertVerdict({ localNode: { ...node, documentType: undefined } }, false);
  await assertVerdict({ network: { remoteNodes: node } }, false);
  await assertVerdict({ ...network, remoteRequests: { headers: [1] } }, false);
});

test('agrees with the engine on where a key may stand', async () => {
  const network = withNode({});
  for (const [form, verdict] of [
    [{ network, portal: {}, documentType: 'file', table: {}, 'x-note': 1 }, true],
    [{ ...network, portal: {}, remoteRequests: { 'x-note': 1 } }, true],
    [{ localNode: { ...node, catalogId: 'a' } }, true],
    [withNode({ catalogId: 'a' }), false],
    [{ network, localNode: node }, false],
    [{ network: { ...network, portal: {} } }, false],
    [{ ...network, table: {} }, false],
    [{ ...network, remoteRequests: { header: [] } }, false],
    [{ localNode: { displayName: 'A', dataUrl, domain: { feilds: {} } } }, false],
  ]) {
    await assertVerdict(form, verdict);
  }
});

const dataUrl = 'http://127.0.0.1/a.csv';
const server = { url: node.graphqlUrl, index: 'a' };
const entries = [
  node,
  { kind: 'opensearch', ...server },
  { kind: 'elasticsearch', ...server },
  { kind: 'couchbase', ...server, bucket: 'b', scope: 's' },
  { kind: 'appsearch', ...server, fields: { a: 'keyword' } },
  { kind: 'guppy', ...server },
  { kind: 'local', dataUrl },
].map((entry) => ({ displayName: 'A', ...entry }));

/** The engine lists the keys that it reads when it meets one that is like none of them. */
async function keysRead(network) {
  const { message } = await createFederation({ network }).catch((error) => error);
  return /The keys here are (.*)\.$/.exec(message)[1].split(', ');
}
const keysOfNode = (entry) => keysRead([{ ...entry, zzzzzz: 1 }]);

test('has the keys that the engine reads on each kind, and no others', async () => {
  assert.deepEqual(
    entries.map(({ kind = 'arranger' }) => kind).sort(),
    [...properties.kind.examples].sort(),
  );
  const validate = new Ajv({ allErrors: true, allowUnionTypes: true }).compile(schema);
  for (const entry of entries) {
    const read = await keysOfNode(entry);
    const allowed = Object.keys(properties).filter((name) => {
      validate([{ [name]: 1, ...entry }]);
      return !validate.errors?.some(({ params }) => params.propertyName === name);
    });
    assert.deepEqual([entry.kind, allowed.sort()], [entry.kind, read.sort()]);
  }
  assert.deepEqual(
    Object.keys(schema.definitions.network.else.properties).sort(),
    (await keysRead({ ...withNode({}), zzzzzz: 1 })).sort(),
  );
});

function keysOfType(name) {
  const text = readFileSync(join(root, 'web/types/network.ts'), 'utf8');
  const { statements } = ts.createSourceFile('network.ts', text, ts.ScriptTarget.Latest);
  const { members } = statements.find((statement) => statement.name?.text === name);
  return members.map((member) => member.name.text);
}

test('the types have the keys that the engine reads, and no others', async () => {
  const read = new Set((await Promise.all(entries.map(keysOfNode))).flat());
  assert.deepEqual(keysOfType('NodeSettings').sort(), [...read].sort());
  assert.deepEqual(
    [...keysOfType('Network'), 'customizeRemoteRequest'].sort(),
    (await keysRead({ network: { ...withNode({}), zzzzzz: 1 } })).sort(),
  );
});
