import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import Papa from 'papaparse';
import { faults } from '../../servers/index.mjs';
import { donors } from './clinic.mjs';
import { expect, fileNode, outcomeOf, proxyOf, rowsOf, workplace } from './support.mjs';

const at = (name) => donors.filter(({ site }) => site === name);
const linesOf = (jsonl) =>
  jsonl
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const isLaterPage = ({ body }) => body.includes('search_after');

export default function (stage) {
  async function behindProxy(t, files) {
    const { oslo } = stage.clinic;
    const proxy = await proxyOf(t, oslo.url);
    const network = [{ ...oslo, url: proxy.url, records: true, retries: 0 }];
    return { proxy, ...workplace(stage.project, { 'network.json': network, ...files }) };
  }

  test('export pages through every record once, and takes none from a node that only counts', async (t) => {
    const { lyon, toronto, oslo } = stage.clinic;
    const proxy = await proxyOf(t, lyon.graphqlUrl);
    const { run, read } = workplace(stage.project, {
      'network.json': [
        { ...lyon, graphqlUrl: proxy.url },
        { ...toronto, records: true, fieldMap: { DonorId: 'donor.submitter_id' } },
        { ...oslo, records: true },
      ],
    });
    const { stderr } = await expect(0, run('export', '.', '--page-size', '17', '-o', 'all.tsv'));
    const rows = rowsOf(read('all.tsv'), { delimiter: '\t' });
    const expected = [...at('Toronto'), ...at('Oslo')].flatMap(({ id, specimens }) =>
      Array(specimens).fill(id),
    );
    assert.deepEqual(rows.map(({ DonorId }) => DonorId).sort(), expected.sort());
    assert.equal(new Set(rows.map((row) => row._node + row._id)).size, rows.length);
    assert.match(stderr, /Not exported: \d+ matching on Lyon, which only counts/);
    assert.deepEqual(
      proxy.requests.filter(({ query }) => query?.includes('edges')),
      [],
    );
  });

  test('export takes smaller pages when records are too long for one reply', async () => {
    const note = 'x'.repeat(1 << 20);
    const ids = Array.from({ length: 70 }, (_, i) => `r${i}`);
    const { run, read } = workplace(stage.project, {
      'network.json': [fileNode('Long', 'long.csv')],
      'long.csv': ['id,note', ...ids.map((id) => `${id},${note}`)].join('\n'),
    });
    await expect(0, run('export', '.', '--page-size', '100', '-o', 'all.jsonl'));
    const lines = linesOf(read('all.jsonl'));
    assert.deepEqual(lines.map(({ _id }) => _id).sort(), ids.sort());
    assert.ok(lines.every((line) => line.note === note));
  });

  test('export heeds the filter, the fields and an order across nodes', async () => {
    const { run } = workplace(stage.project, {
      'network.json': [{ ...stage.clinic.oslo, records: true }, fileNode('More', 'more.csv')],
      'more.csv': 'Age\n700\n100\n901\n',
    });
    const filters = { op: 'gte', content: { fieldName: 'Age', value: 700 } };
    const request = JSON.stringify({ filters, orderBy: [{ field: 'Age', direction: 'DESC' }] });
    const options = ['-f', 'jsonl', '--fields', 'Age', '--page-size', '5', '-r', request];
    const lines = linesOf((await expect(0, run('export', '.', ...options))).stdout);
    const ages = [700, 901, ...at('Oslo').map(({ age }) => age * 12)].filter((age) => age >= 700);
    assert.deepEqual(
      lines.map(({ Age }) => Age),
      ages.sort((a, b) => b - a),
    );
    assert.deepEqual(Object.keys(lines[0]), ['_node', '_id', 'Age']);
  });

  test('exported cells stay text, and JSON Lines lose nothing', async () => {
    const record = {
      '=head': '=cmd|x',
      note: 'two\nlines, "quoted"',
      delta: -4,
      drugs: ['a|b', 'c'],
    };
    const { run } = workplace(stage.project, {
      'network.json': [fileNode('File', 'file.json')],
      'file.json': [record],
    });
    const { stdout } = await expect(0, run('export', '.', '--bom'));
    assert.deepEqual(rowsOf(stdout), [
      {
        _node: 'File',
        _id: '#1',
        "'=head": "'=cmd|x",
        delta: '-4',
        drugs: '["a|b","c"]',
        note: record.note,
      },
    ]);
    const lines = linesOf((await expect(0, run('export', '.', '-f', 'jsonl'))).stdout);
    assert.deepEqual(lines, [{ _node: 'File', _id: '#1', ...record }]);
  });

  test('an export that fails midway leaves no file, and output that no reader takes', async (t) => {
    const { proxy, run, read, folder } = await behindProxy(t, { 'old.csv': 'kept' });
    proxy.inject(faults.respond({ status: 500 }), { on: isLaterPage });
    const paged = ['export', '.', '--page-size', '10'];

    assert.match(
      (await expect(2, run(...paged, '-o', 'new.csv'))).stderr,
      /Oslo.*new.csv was not written/,
    );
    assert.match((await expect(1, run(...paged, '-o', 'old.csv'))).stderr, /exists.*--force/);
    await expect(2, run(...paged, '-o', 'old.csv', '--force'));
    assert.deepEqual(
      [readdirSync(folder).sort(), read('old.csv')],
      [['network.json', 'old.csv'], 'kept'],
    );

    const { stdout } = await expect(2, run(...paged));
    assert.equal(stdout.split('\n').length, 13);
    assert.ok(Papa.parse(stdout).errors.some(({ code }) => code === 'MissingQuotes'));
    const jsonl = await expect(2, run(...paged, '-f', 'jsonl'));
    assert.throws(() => linesOf(jsonl.stdout), SyntaxError);

    proxy.clear();
    await expect(0, run(...paged, '-o', 'old.csv', '--force'));
    assert.equal(rowsOf(read('old.csv')).length, at('Oslo').length);
  });

  test('an export fails if the records change under it, or the pages end early', async (t) => {
    const { proxy, run } = await behindProxy(t);
    for (const change of [
      (reply) => void reply.hits.total.value++,
      (reply) => void (reply.hits.hits = []),
    ]) {
      proxy.clear();
      proxy.inject(faults.rewrite(change), { on: isLaterPage });
      await expect(2, run('export', '.', '--page-size', '10', '-o', 'new.csv'));
    }
  });

  test('an export that is interrupted leaves no file', async (t) => {
    const { proxy, start, folder } = await behindProxy(t);
    const held = faults.hold();
    proxy.inject(held, { on: isLaterPage });
    const child = start(['export', '.', '--page-size', '10', '-o', 'new.csv']);
    await held.arrived;
    child.kill('SIGINT');
    assert.match((await expect(2, outcomeOf(child))).stderr, /interrupted/);
    assert.deepEqual(readdirSync(folder), ['network.json']);
  });

  test('export refuses a network that gives no records, and a request for one page', async () => {
    const { run } = workplace(stage.project, { 'network.json': [stage.clinic.oslo] });
    assert.match((await expect(1, run('export', '.'))).stderr, /"records": true/);
    assert.match((await expect(1, run('export', '.', '-r', '{"first":5}'))).stderr, /not first/);
  });
}
