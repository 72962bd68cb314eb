// Merging hits, and the buckets of the other kinds that count, beside plain JavaScript.
import { figure, inBrowser, printTable, size, times } from './harness.mjs';

const row = ({ bytes, ours, plain }) => ({
  Replies: size(bytes),
  'Crosstally (ms)': ours,
  'Plain JavaScript (ms)': plain,
  Speed: times(plain, ours),
});

await inBrowser(async ({ call, reload }) => {
  const rows = [];
  for (const first of [20, 100, 1000]) {
    const result = await call('search', 'timeHits', { nodes: 20, size: 1000, first });
    rows.push({ Page: first, ...row(result) });
    await reload();
  }
  printTable('Merging 20 nodes of 1,000 hits into a page', rows.splice(0));

  for (const kind of ['opensearch', 'couchbase']) {
    for (const [nodes, fields, keys] of [
      [10, 3, 5000],
      [3, 1, 50_000],
    ]) {
      const result = await call('search', 'timeBuckets', { kind, nodes, fields, keys });
      rows.push({
        Kind: kind,
        'Nodes × fields × keys': `${nodes} × ${fields} × ${figure(keys)}`,
        ...row(result),
      });
      await reload();
    }
  }
  printTable('Merging buckets of the other kinds', rows);
});
