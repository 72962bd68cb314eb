// `crosstally query`: prints the answer to one request.
import type { Federation, QueryRequest, QueryResult } from 'crosstally';
import { adviceFor, tokenRemarks } from '../credentials.js';
import { fail, Status } from '../failure.js';
import { readObjectOption } from '../json-input.js';
import { listedHeaders, readNetworkFile, withNetwork } from '../network-file.js';
import type { ConnectionOptions } from '../network-file.js';
import { withProgress, type Report } from '../output/progress.js';
import { byteOrderMark, sheetLines } from '../output/sheet.js';
import { inertJson, print, tell, write } from '../output/terminal.js';
import { listed } from '../output/words.js';
import { breakdownsOf } from './breakdown.js';
import { resultRows } from './rows.js';
import { resultLines } from './tables.js';

interface QueryOptions extends ConnectionOptions {
  request?: string;
  format?: 'table' | 'csv' | 'json';
  bom?: boolean;
}

function ask(federation: Federation, request: QueryRequest, report: Report) {
  report('Asking the nodes');
  const onUpdate = ({ nodes }: QueryResult) => {
    const pending = nodes.filter(({ status }) => status === 'PENDING').map(({ name }) => name);
    report(pending.length > 0 ? `Waiting for ${listed(pending, 3)}` : 'Counting');
  };
  // The fields tell which numbers are dates. When no node answers, the result says why.
  const fields = federation.fields().catch(() => []);
  return Promise.all([federation.query(request, { onUpdate }), fields]);
}

export async function query(path: string, options: QueryOptions): Promise<Status> {
  const { format = 'table', bom } = options;
  if (bom && format !== 'csv') fail('--bom is for --format csv.');
  const file = await readNetworkFile(path);
  const request: QueryRequest = await readObjectOption(options.request, '--request');
  const [result, fields] = await withNetwork(file, options, (federation) =>
    withProgress((report) => ask(federation, request, report)),
  );

  const breakdowns = () => breakdownsOf(result.aggregations, request.aggregations, fields);
  if (format === 'json') await write(`${inertJson(result, 2)}\n`);
  if (format === 'table')
    await print(resultLines(result, breakdowns(), request.count ?? 'records'));
  if (format === 'csv') {
    const lines = sheetLines(resultRows(result, breakdowns()), ',', process.stdout.isTTY);
    await write((bom ? byteOrderMark : '') + lines);
  }

  tell(...tokenRemarks(listedHeaders(file)));
  if (result.complete) return Status.ok;
  const failed = result.nodes.filter(({ errors, reason }) => errors && reason !== 'excluded');
  // A table holds the causes, and is read. The other formats go to programs.
  const causes = format === 'table' ? [] : failed.map((node) => `${node.name}: ${adviceFor(node)}`);
  tell('crosstally: The answer is incomplete.', ...causes);
  return Status.incomplete;
}
