// Runs every check of a network.
import type { NodeSettings } from 'crosstally';
import { listedHeaders, networkOf, nodesOf, withNetwork } from '../network-file.js';
import type { ConnectionOptions, NetworkSource } from '../network-file.js';
import type { Report } from '../output/progress.js';
import { previewOrigin } from '../preview.js';
import { accessFindings, recordRequests } from './browser-access.js';
import { deadValueFindings } from './dead-values.js';
import { absenceFindings, absentNames, fieldFindings } from './fields.js';
import type { Finding, Span } from './findings.js';
import { dataFileFindings, statusFindings } from './nodes.js';
import { numberFindings, spansOf } from './numbers.js';
import { surveyNetwork, type NodeSurvey, type Survey } from './survey.js';
import { valueFindings } from './values.js';

export interface Inspection {
  origin: string;
  nodes: NodeSurvey[];
  spans: Span[];
  findings: Finding[];
}

/** The node's own field names, which a dictionary or a map would hide. */
function ownNamesOf(settings: NodeSettings, source: NetworkSource, options: ConnectionOptions) {
  const harmonising = ['fieldMap', 'valueMap', 'documents', 'singleValued', 'textFields'];
  const plain = Object.entries(settings).filter(([key]) => !harmonising.includes(key));
  const { remoteRequests, localNode } = networkOf(source.content);
  const node = Object.fromEntries(plain);
  const content = settings === localNode ? { localNode: node } : { remoteNodes: [node] };
  return withNetwork({ ...source, content: { ...content, remoteRequests } }, options, (alone) =>
    alone.fields().then(
      (fields) => fields.map(({ name }) => name),
      () => [],
    ),
  );
}

async function lackFindings(source: NetworkSource, options: ConnectionOptions, survey: Survey) {
  const declared = Object.keys(networkOf(source.content).dictionary ?? {});
  const findings: Finding[] = [];
  for (const node of survey.answering) {
    const absent = absentNames(node, survey.fields, declared);
    if (absent.length === 0) continue;
    const ownNames = await ownNamesOf(node.settings, source, options);
    findings.push(...absenceFindings(node, absent, ownNames, survey));
  }
  return findings;
}

export async function inspect(
  source: NetworkSource,
  given: ConnectionOptions,
  report: Report,
): Promise<Inspection> {
  // Every node is to be checked, and each enforces its permissions itself.
  const permissions = nodesOf(source.content).flatMap((node) => [
    ...[node.permissions ?? []].flat(),
    ...[(node.domain as Pick<NodeSettings, 'permissions'> | undefined)?.permissions ?? []].flat(),
  ]);
  const options = { ...given, permissions };
  const origin = given.origin?.origin ?? previewOrigin;
  const requests = recordRequests();
  const survey = await withNetwork(source, { ...options, fetch: requests.fetch }, (federation) =>
    surveyNetwork(federation, source, report),
  );

  report('Asking the nodes as a browser would');
  const headers = listedHeaders(source);
  const access = survey.nodes
    .filter(({ status }) => status.reason !== 'unreachable' && status.reason !== 'timeout')
    .map(({ info, settings }) =>
      accessFindings(info, requests.to(info, settings), {
        origin,
        headerNames: headers.get(info.nodeId) ?? [],
        sendsCookies: settings.credentials === 'include',
        timeoutMs: (given.timeout ?? 30) * 1000,
      }),
    );
  const keptOut = (await Promise.all(access)).flat();

  report('Checking the maps');
  const findings = [
    ...survey.nodes.flatMap(statusFindings),
    ...keptOut,
    ...survey.nodes.flatMap((node) => dataFileFindings(node, source.folder)),
    ...(await lackFindings(source, options, survey)),
    ...fieldFindings(survey),
    ...valueFindings(survey),
    ...(await deadValueFindings(source, options, survey)),
    ...numberFindings(survey),
  ];
  const order = survey.nodes.map(({ info }) => info.nodeId);
  const placeOf = ({ nodeId = '' }: Finding) => order.indexOf(nodeId);
  findings.sort((a, b) => placeOf(a) - placeOf(b));
  return { origin, nodes: survey.nodes, spans: spansOf(survey), findings };
}
