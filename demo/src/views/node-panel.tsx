import type { NodeInfo, NodeStatus } from 'crosstally';
import { usesHas } from '../filters/membership.js';
import { usePortal } from '../state/portal.js';
import { failureWords, formatNumber, hasFailed, nodeCount, statusLabel } from '../words/figures.js';
import { nameSome, namesOf } from '../words/text.js';
import { Details, Figure, Icon, Retry, ShareBar } from './parts.js';

// More nodes than this get compact rows in a scrolling grid.
const mostRoomyRows = 6;

interface RowProps {
  node: NodeInfo;
  status: NodeStatus | undefined;
  /** The length of its bar. While the next count is under way, this is still the last one. */
  hits: number;
  scale: number;
  /** The ids of the nodes that are ticked. */
  chosen: ReadonlySet<string>;
}

function NodeRow({ node, status, hits, scale, chosen }: RowProps) {
  const { federation, address, catalogue, counts, filtered, colourOf, linkToNode, NodeControls } =
    usePortal();
  const { nodeId, name } = node;
  const link = linkToNode(node);
  const isChosen = chosen.has(nodeId);
  const toggle = () => {
    const everyone = federation.nodes.map((other) => other.nodeId);
    const next = everyone.filter((id) => chosen.has(id) !== (id === nodeId));
    address.go({ nodes: next.length === everyone.length ? [] : next });
  };

  const idle = counts.value.loading ? 'Waiting' : 'Not asked';
  const label = status ? statusLabel(status) : isChosen ? idle : 'Left out';
  const failed = status && hasFailed(status);
  const count = status && nodeCount(status);
  const lacked = filtered.value.filter((field) => status?.missingFields.includes(field));
  const isBlank = !count && label !== 'Waiting';

  return (
    <li class={failed ? 'node failed' : 'node'} data-status={label}>
      <span class="node-name">
        <label title={name}>
          <input
            type="checkbox"
            checked={isChosen}
            disabled={isChosen && chosen.size === 1}
            onChange={toggle}
            style={{ accentColor: colourOf(nodeId) }}
          />
          <span>{name}</span>
        </label>
        {federation.nodes.length > mostRoomyRows && (
          <button type="button" class="quiet" onClick={() => address.go({ nodes: [nodeId] })}>
            Only<span class="unseen"> {name}</span>
          </button>
        )}
        {link && (
          <a
            href={link.href}
            title={link.hasFilter ? 'With this filter' : 'Without this filter'}
            target="_blank"
            rel="noreferrer"
            aria-label={`Portal of ${name}`}
          >
            <Icon name="external" />
          </a>
        )}
      </span>
      <ShareBar shares={isBlank ? {} : { [nodeId]: hits }} scale={scale} />
      <span class="node-hits">{isBlank ? '–' : <Figure count={count} />}</span>
      <span class="node-status">
        <span class="pill">{label}</span>
        {(label === 'Answered' || label === 'Failed') && status && (
          <span class="muted">{formatNumber(status.tookMs)} ms</span>
        )}
      </span>
      {NodeControls && <NodeControls node={node} />}
      {failed && (
        <div class="diagnosis">
          <Details words={failureWords(status)} message={status.errors} />
          <Retry node={status} />
        </div>
      )}
      {!failed && isChosen && status?.errors && (
        <div class="diagnosis">
          <Details words="It answered with a warning." message={status.errors} />
        </div>
      )}
      {lacked.length > 0 && (
        <p class="diagnosis">Does not record {nameSome(lacked.map(catalogue.labelOf))}.</p>
      )}
    </li>
  );
}

function UnfilteredLinks() {
  const { federation, filters, linkToNode } = usePortal();
  const nodes = federation.nodes.filter((node) => linkToNode(node)?.cannotFilter);
  if (nodes.length === 0) return null;
  return (
    <p class="muted unfiltered">
      <Icon name="external" /> The {nodes.length > 1 ? 'portals' : 'portal'} of {namesOf(nodes)}{' '}
      will open without your filter
      {usesHas(filters.value) && ', as “has a record where” cannot be passed on'}.
    </p>
  );
}

export function NodePanel() {
  const { federation, counts, address } = usePortal();
  const { result, nodes } = counts.value;
  const hits = result?.nodes.map((node) => node.hits) ?? [];
  const scale = Math.max(1, ...hits);
  const chosen = new Set(
    federation.nodes.map((n) => n.nodeId).filter((id) => address.includes(id)),
  );
  const isCrowded = federation.nodes.length > mostRoomyRows;
  return (
    <section class={isCrowded ? 'nodes crowded' : 'nodes'} aria-label="Nodes">
      <ul>
        {federation.nodes.map((node, i) => (
          <NodeRow
            key={i}
            node={node}
            status={nodes?.[i]}
            hits={hits[i] ?? 0}
            scale={scale}
            chosen={chosen}
          />
        ))}
      </ul>
      <UnfilteredLinks />
      {isCrowded && !!address.scope.value?.nodesFilter.length && (
        <button type="button" class="quiet" onClick={() => address.go({ nodes: [] })}>
          Include all nodes
        </button>
      )}
    </section>
  );
}
