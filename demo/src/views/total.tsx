import { explainCauses, type NodeStatus } from 'crosstally';
import { useEffect, useState } from 'preact/hooks';
import { exportCounts } from '../export/counts.js';
import { usesHas } from '../filters/membership.js';
import { usePortal } from '../state/portal.js';
import { formatNumber, hasAnswered, hasFailed, isLeftOut, isWaiting } from '../words/figures.js';
import { countOf, messageOf, nameSome, namesOf, visitorMessageOf } from '../words/text.js';
import { Figure, Icon, Notice } from './parts.js';
import { Segments } from './pickers.js';

export function Total() {
  const { counts, recordsWord } = usePortal();
  const { result, isKnown, loading } = counts.value;
  if (!isKnown && !loading) return <span>No count</span>;
  const count = isKnown && result ? { least: result.total, atMost: result.atMost } : undefined;
  return (
    <span>
      <Figure count={count} /> <span class="unit">{recordsWord(result?.total)}</span>
    </span>
  );
}

/** The filter's fields that some node lacks, and the records that this leaves in doubt. */
function Gaps() {
  const { counts, filtered, catalogue, recordsWord } = usePortal();
  const { nodes = [], result, isKnown } = counts.value;
  const lacked = filtered.value.filter((name) => nodes.some((n) => n.missingFields.includes(name)));
  if (lacked.length === 0) return null;
  const undecided = isKnown ? (result?.undecided ?? 0) : 0;
  const doubt = `${formatNumber(undecided)} ${recordsWord(undecided)}`;
  return (
    <>
      {` Not every node records ${nameSome(lacked.map(catalogue.labelOf))}, which you filter on`}
      {undecided > 0 ? `: there is no telling whether ${doubt} would match.` : '.'}
    </>
  );
}

/** Which nodes the total comes from, and why it may be too low. */
function Standing() {
  const { counts, account } = usePortal();
  const { nodes = [], loading, result, isKnown } = counts.value;
  const leftOut = nodes.filter(isLeftOut);
  const failed = nodes.filter(hasFailed);
  const waiting = nodes.filter(isWaiting);
  const asked = nodes.length - leftOut.length;
  const named = new Set([...failed, ...waiting].map(({ nodeId }) => nodeId));
  const causes = isKnown ? result?.causes?.filter(({ nodeId }) => !named.has(nodeId)) : [];
  const isComplete = isKnown && result?.complete;
  // Said once here, in place of under every facet.
  const masked = Object.values((isKnown && result?.aggregations) || {}).flatMap(
    (aggregation) => aggregation.causes?.filter(({ code }) => code === 'masked') ?? [],
  );

  const shortfall = loading && named.size === 0 ? 'Still counting' : 'Incomplete';

  if (nodes.length === 0) return <p>{loading ? 'Asking the nodes…' : 'Nothing was counted.'}</p>;
  return (
    <p>
      {isComplete && result.exact ? (
        <strong class="good">
          <Icon name="check" /> Complete: {asked} of {countOf(nodes.length, 'node')}.
        </strong>
      ) : (
        <strong class="caution">
          <Icon name="warning" /> {isComplete ? 'Not exact' : shortfall}:{' '}
          {nodes.filter(hasAnswered).length} of {countOf(asked, 'node')} answered.
        </strong>
      )}
      {waiting.length > 0 && ` Waiting for ${namesOf(waiting)}.`}
      {failed.length > 0 && ` No full answer from ${namesOf(failed)}.`}
      {explainCauses({ causes: [...(causes ?? []), ...masked] }, nodes).map(
        (sentence) => ` ${sentence}`,
      )}
      {leftOut.length > 0 && ` You left out ${namesOf(leftOut)}.`}
      <Gaps />
      {account && !account.user.value && ' These are the public counts: signing in may count more.'}
    </p>
  );
}

const moment = new Intl.DateTimeFormat('en-GB', { dateStyle: 'medium', timeStyle: 'short' });

/** When the nodes counted, in the visitor's time zone. A cached answer keeps its own time. */
function CountedAt({ nodes = [] }: { nodes?: NodeStatus[] }) {
  const times = nodes.flatMap(({ asOf }) => asOf ?? []);
  const text = times.length > 0 && moment.formatRange(Math.min(...times), Math.max(...times));
  // The blank holds the line's height.
  return <p class="counted">{text ? `Counted ${text}.` : '\u00a0'}</p>;
}

function CountSwitch() {
  const { address, federation, filters, wordsFor } = usePortal();
  if (federation.entities.length === 0) return null;
  const whyNot = usesHas(filters.value)
    ? 'Remove “has a record where” from the filter first.'
    : undefined;
  const options = [
    { value: '', label: wordsFor('').many, whyNot },
    ...federation.entities.map(({ name }) => ({ value: name, label: wordsFor(name).many })),
  ];
  return (
    <Segments
      label="Count"
      value={address.choices.value.count}
      options={options}
      onChange={(count) => address.go({ count })}
    />
  );
}

/** The total, what it rests on, and the controls beside it. */
export function TotalPanel() {
  const portal = usePortal();
  const { counts, address, federation } = portal;
  const [isExporting, setExporting] = useState(false);
  const [exportProblem, setExportProblem] = useState<string>();
  const { error, loading } = counts.value;
  const problem = address.choices.value.problem ?? (error ? visitorMessageOf(error) : undefined);
  useEffect(() => setExportProblem(undefined), [address.scope.value]);
  useEffect(
    () => federation.subscribe((cause) => cause === 'retry' && setExportProblem(undefined)),
    [],
  );

  const save = () => {
    if (isExporting) return;
    setExporting(true);
    setExportProblem(undefined);
    exportCounts(portal)
      .then(({ complete, nodes }) => {
        // The export asks for more than the page did, so a node can fail it and not the page.
        if (complete) return;
        const failed = namesOf(nodes.filter(hasFailed));
        setExportProblem(`The last export is incomplete: no full answer from ${failed}.`);
      })
      .catch((cause: unknown) => setExportProblem(`The export failed: ${messageOf(cause)}`))
      .finally(() => setExporting(false));
  };

  return (
    <section class="summary" aria-label="Total">
      <div>
        <div role="status" aria-busy={loading}>
          <p class="total">
            <Total />
          </p>
          <Standing />
        </div>
        <CountedAt nodes={counts.value.nodes} />
      </div>
      <div class="actions">
        <CountSwitch />
        <button type="button" onClick={save} disabled={!!problem}>
          <Icon name="download" /> {isExporting ? 'Exporting…' : 'Export CSV'}
        </button>
      </div>
      {problem && (
        <Notice bad>
          <p>This search cannot be run. {problem}</p>
          <button
            type="button"
            onClick={() => address.go({ filters: null, nodes: [], count: '', view: 'overview' })}
          >
            Start again
          </button>
        </Notice>
      )}
      {exportProblem && <Notice bad>{exportProblem}</Notice>}
    </section>
  );
}
