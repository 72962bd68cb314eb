import { useEffect, useState } from 'preact/hooks';
import { exportCounts } from '../export.js';
import { usePortal } from '../state/portal.js';
import { hasAnswered, hasFailed, isLeftOut, isWaiting } from '../words/figures.js';
import { countOf, messageOf, nameSome, namesOf } from '../words/text.js';
import { Figure, Icon, Notice } from './parts.js';

export function Total() {
  const { counts, recordsWord } = usePortal();
  const { result, certainty, loading } = counts.value;
  if (certainty === 'unknown' && !loading) return <span>No count</span>;
  return (
    <span>
      <Figure value={result?.total ?? 0} certainty={certainty} />{' '}
      <span class="unit">{recordsWord(result?.total)}</span>
    </span>
  );
}

/** Which nodes the total stands on. */
function Standing() {
  const { counts, filtered, catalogue } = usePortal();
  const { nodes = [], loading, certainty } = counts.value;
  const leftOut = nodes.filter(isLeftOut);
  const failed = nodes.filter(hasFailed);
  const waiting = nodes.filter(isWaiting);
  const asked = nodes.length - leftOut.length;
  const lacked = filtered.value.filter((name) => nodes.some((n) => n.missingFields.includes(name)));

  if (nodes.length === 0) return <p>{loading ? 'Asking the nodes…' : 'Nothing was counted.'}</p>;
  return (
    <p>
      {certainty === 'exact' ? (
        <strong class="good">
          <Icon name="check" /> Complete: {asked} of {countOf(nodes.length, 'node')}.
        </strong>
      ) : (
        <strong class="caution">
          <Icon name="warning" /> Incomplete: {nodes.filter(hasAnswered).length} of{' '}
          {countOf(asked, 'node')} answered.
        </strong>
      )}
      {waiting.length > 0 && ` Waiting for ${namesOf(waiting)}.`}
      {failed.length > 0 && ` No full answer from ${namesOf(failed)}.`}
      {leftOut.length > 0 && ` You left out ${namesOf(leftOut)}.`}
      {lacked.length > 0 &&
        ` Not every node records ${nameSome(lacked.map(catalogue.labelOf))}, which you filter on.`}
    </p>
  );
}

export function Summary() {
  const portal = usePortal();
  const { counts, address } = portal;
  const [isExporting, setExporting] = useState(false);
  const [exportProblem, setExportProblem] = useState<string>();
  const { error, loading } = counts.value;
  const problem = address.choices.value.problem ?? (error ? messageOf(error) : undefined);
  useEffect(() => setExportProblem(undefined), [address.scope.value]);

  const save = () => {
    if (isExporting) return;
    setExporting(true);
    setExportProblem(undefined);
    exportCounts(portal)
      .then(({ complete, nodes }) => {
        // The export asks for more than the page did, so it can fall short under a whole total.
        if (complete) return;
        const failed = namesOf(nodes.filter(hasFailed));
        setExportProblem(`The last export is incomplete: no full answer from ${failed}.`);
      })
      .catch((cause: unknown) => setExportProblem(`The export failed: ${messageOf(cause)}`))
      .finally(() => setExporting(false));
  };

  return (
    <section class="summary" aria-label="Total">
      <div role="status" aria-busy={loading}>
        <p class="total">
          <Total />
        </p>
        <Standing />
      </div>
      <button type="button" onClick={save} disabled={!!problem}>
        <Icon name="download" /> {isExporting ? 'Exporting…' : 'Export CSV'}
      </button>
      {problem && (
        <Notice bad>
          <p>This search cannot be run. {problem}</p>
          <button type="button" onClick={() => address.go({ filters: null, nodes: [] })}>
            Start again
          </button>
        </Notice>
      )}
      {exportProblem && <Notice bad>{exportProblem}</Notice>}
    </section>
  );
}
