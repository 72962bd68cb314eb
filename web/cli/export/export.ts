// `crosstally export`: writes every matching record, a page at a time.
import type { Federation, NodeStatus, SearchRequest } from 'crosstally';
import { tokenRemarks } from '../credentials.js';
import { fail, messageOf, Status } from '../failure.js';
import { readObjectOption } from '../json-input.js';
import { isKeywordTwin } from '../names.js';
import { listedHeaders, readNetworkFile, withNetwork } from '../network-file.js';
import type { ConnectionOptions } from '../network-file.js';
import { withProgress, type Report } from '../output/progress.js';
import { tell } from '../output/terminal.js';
import { counted, grouped, listed } from '../output/words.js';
import { newFile, standardOutput, type Destination } from './destination.js';
import { createWriter, formatOfFile, type Format } from './formats.js';
import { allPages, Incomplete, requireComplete } from './pages.js';

interface ExportOptions extends ConnectionOptions {
  request?: string;
  format?: Format;
  output?: string;
  force?: boolean;
  fields?: string[];
  bom?: boolean;
  pageSize?: number;
}

export const usualPage = 2000;
export const largestPage = 10_000;
const valuesInPage = 200_000;

const requestKeys = ['filters', 'text', 'fields', 'orderBy', 'ranking', 'weights', 'nodesFilter'];

async function readRequest({ request: given, fields }: ExportOptions): Promise<SearchRequest> {
  const request = await readObjectOption(given, '--request');
  const unknown = Object.keys(request).find((key) => !requestKeys.includes(key));
  if (unknown) fail(`An export's request takes ${listed(requestKeys)}, not ${unknown}.`);
  if (fields && request.fields) fail('Name the fields in --fields or in --request, not in both.');
  return fields ? { ...request, fields } : request;
}

interface Plan {
  /** The nodes that give records, with their counts. */
  givers: NodeStatus[];
  fields: string[];
  remarks: string[];
}

/** Every field of these nodes, nested ones too, which a search leaves out by default. */
async function fieldsOf(federation: Federation, nodeIds: string[], signal: AbortSignal) {
  const held = (await federation.fields({ signal }))
    .filter(({ nodes }) => nodes.some((id) => nodeIds.includes(id)))
    .map(({ name }) => name);
  return held.filter((name) => !isKeywordTwin(name, held));
}

async function makePlan(
  federation: Federation,
  request: SearchRequest,
  signal: AbortSignal,
): Promise<Plan> {
  const counts = await federation.search({ ...request, first: 0 }, { signal });
  const asked = counts.nodes.filter(({ reason }) => reason !== 'excluded');
  const givesRecords = ({ nodeId }: NodeStatus) =>
    federation.nodes.some((node) => node.nodeId === nodeId && node.records);
  const givers = asked.filter(givesRecords);
  if (givers.length === 0) {
    fail('None of the nodes gives records. Set "records": true on those that allow it.');
  }
  const nodeIds = givers.map(({ nodeId }) => nodeId);
  // A node that only counts owes the export nothing, so its failure does not end it.
  if (givers.some(({ status, reason }) => status !== 'OK' || reason)) {
    requireComplete({ ...counts, nodes: givers });
  }

  const withheld = asked
    .filter((node) => !givesRecords(node) && (node.hits > 0 || node.errors))
    .map(({ name, hits, errors, atMost }) => {
      const count = errors || atMost !== undefined ? 'any' : grouped(hits);
      return `Not exported: ${count} matching on ${name}, which only counts.`;
    });
  const lacking = givers
    .filter(({ missingFields }) => missingFields.length > 0)
    .map(({ name, missingFields }) => `${name} lacks ${listed(missingFields)}.`);
  return {
    givers,
    fields: request.fields ?? (await fieldsOf(federation, nodeIds, signal)),
    remarks: [...withheld, ...lacking],
  };
}

interface Job {
  request: SearchRequest;
  options: ExportOptions & { format: Format };
  destination: Destination;
  signal: AbortSignal;
  report: Report;
}

/** Resolves to the remarks on a whole export. */
async function writeRecords(federation: Federation, job: Job): Promise<string[]> {
  const { request, options, destination, signal, report } = job;
  report('Counting the records');
  const { givers, fields, remarks } = await makePlan(federation, request, signal);
  const total = givers.reduce((sum, { hits }) => sum + hits, 0);
  const writer = createWriter(options.format, fields, { ...options, ...destination });
  await destination.write(writer.head);

  // Every node sends a whole page for each merged one, so they are merged only for an order.
  const nodeIds = givers.map(({ nodeId }) => nodeId);
  const isOrdered = !!request.orderBy?.length || !!request.ranking || !!request.weights;
  let written = 0;
  for (const nodesFilter of isOrdered ? [nodeIds] : nodeIds.map((id) => [id])) {
    // A data file is searched anew for each page, and no server's load is at stake.
    const areFiles = federation.nodes.every(
      (node) => node.kind === 'local' || !nodesFilter.includes(node.nodeId),
    );
    const fitting = Math.ceil(valuesInPage / fields.length);
    const first = options.pageSize ?? Math.min(areFiles ? largestPage : usualPage, fitting);
    const paged = { ...request, fields, nodesFilter, first };
    for await (const hits of allPages(federation, paged, signal)) {
      await destination.write(writer.lines(hits));
      written += hits.length;
      // Records that scroll past show progress enough.
      report(destination.isTerminal ? '' : `Exported ${grouped(written)} of ${grouped(total)}`);
    }
  }
  const place = options.output ? ` to ${options.output}` : '';
  const names = listed(givers.map(({ name }) => name));
  return [`Exported ${counted(written, 'record')} of ${names}${place}.`, ...remarks];
}

function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.once(name, () => controller.abort(new Incomplete('It was interrupted.')));
  }
  return controller.signal;
}

export async function exportRecords(path: string, given: ExportOptions): Promise<Status> {
  const options = { ...given, format: given.format ?? formatOfFile(given.output) };
  if (options.bom && options.format === 'jsonl') fail('--bom is for CSV and TSV.');
  const file = await readNetworkFile(path);
  const request = await readRequest(options);

  // No page is asked for twice, so a cache would only fill up.
  return withNetwork(file, { ...options, cache: false }, async (federation) => {
    const signal = interruption();
    const { output, force = false } = options;
    const destination = output ? await newFile(output, force) : standardOutput;
    try {
      const remarks = await withProgress((report) =>
        writeRecords(federation, { request, options, destination, signal, report }),
      );
      await destination.finish();
      tell(...remarks, ...tokenRemarks(listedHeaders(file)));
      return Status.ok;
    } catch (cause) {
      tell(`crosstally: The export failed. ${messageOf(cause)} ${await destination.abandon()}`);
      return cause instanceof Incomplete ? Status.incomplete : Status.error;
    }
  });
}
