// Small pieces that several views use.
import type { NodeStatus } from 'crosstally';
import type { ComponentChildren } from 'preact';
import type { Part } from '../state/aggregations.js';
import { usePortal } from '../state/portal.js';
import {
  countText,
  failureWords,
  hasFailed,
  mayRecover,
  percentText,
  type Count,
} from '../words/figures.js';

const Unknown = () => <span class="figure unknown" role="img" aria-label="not known" />;

/** A count with its bounds. One that is not known is a grey block. */
export function Figure({ count }: { count: Count | undefined }) {
  if (!count) return <Unknown />;
  const isExact = count.atMost === undefined;
  return <span class={isExact ? 'figure exact' : 'figure inexact'}>{countText(count)}</span>;
}

interface PercentProps {
  part: Count | undefined;
  whole: Count | undefined;
  inBrackets?: boolean;
}

export function Percent({ part, whole, inBrackets }: PercentProps) {
  const text = percentText(part, whole);
  return <span class="percent">{text && inBrackets ? `(${text})` : text}</span>;
}

/** Plain words, which open to show a message that is meant for operators. */
export const Details = ({ words, message }: { words: string; message: string }) => (
  <details>
    <summary>{words}</summary>
    <p>For its operators: {message}</p>
  </details>
);

/** A mean or an extreme. Records that were not counted could move it either way. */
export function Measure({ text, part }: { text: string; part: Part }) {
  if (!part.isKnown) return <Unknown />;
  if (part.isExact) return <span class="figure exact">{text}</span>;
  return <span class="figure inexact">about {text}</span>;
}

/** Why a field's counts are not exact. `consequence` says what that means for the reader. */
export function Remarks({ part, consequence }: { part: Part; consequence: string }) {
  if (part.remarks.length === 0) return null;
  return (
    <p class="remarks">
      <Icon name="warning" /> {part.remarks.join(' ')} {consequence}
    </p>
  );
}

/** A bar `scale` long at most, in the colours of the nodes that make it up. */
export function ShareBar({ shares, scale }: { shares: Record<string, number>; scale: number }) {
  const { federation, colourOf, isStacked } = usePortal();
  const parts = isStacked ? federation.nodes.filter((n) => Object.hasOwn(shares, n.nodeId)) : [];
  const total = Object.values(shares).reduce((sum, count) => sum + count, 0);
  let reached = 0;
  const stops = parts.map(({ nodeId }) => {
    const from = reached;
    reached += (100 * (shares[nodeId] ?? 0)) / total;
    return `${colourOf(nodeId)} ${from.toFixed(2)}% ${reached.toFixed(2)}%`;
  });
  const style = {
    width: `max(2px, ${Math.min(100, (100 * total) / scale)}%)`,
    background: isStacked ? `linear-gradient(90deg, ${stops.join()})` : colourOf(),
  };
  return <span class="bar">{total > 0 && <span style={style} />}</span>;
}

const icons = {
  check: 'm3.5 8.5 3 3 6-7',
  chevron: 'm4 6 4 4 4-4',
  close: 'm4 4 8 8m0-8-8 8',
  download: 'M8 2.5v8m-3.2-3L8 10.7l3.2-3.2M3 13.5h10',
  exclude: 'M13.5 8a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0M4.2 11.8l7.6-7.6',
  external: 'M7 3.5H3.5v9h9V9M9.5 2.5h4v4m0-4L8 8',
  filter: 'M2.5 4h11m-9 4h7m-5 4h3',
  retry: 'M13 8a5 5 0 1 1-1.6-3.7L13 5.8m0-3.3v3.3H9.7',
  search: 'm10.5 10.5 3 3M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0',
  up: 'M8 13V3M4 7l4-4 4 4',
  down: 'M8 3v10M4 9l4 4 4-4',
  warning: 'M8 2.2 14.3 13.3H1.7zM8 6.5v3m0 1.8v.1',
};

export const Icon = ({ name }: { name: keyof typeof icons }) => (
  <svg class={`icon ${name}`} viewBox="0 0 16 16" aria-hidden="true">
    <path d={icons[name]} />
  </svg>
);

export const Notice = ({ bad, children }: { bad?: boolean; children: ComponentChildren }) => (
  <div class={bad ? 'notice bad' : 'notice'} role={bad ? 'alert' : undefined}>
    <Icon name="warning" />
    <div>{children}</div>
  </div>
);

/** Absent where asking again cannot help. */
export function Retry({ node }: { node: NodeStatus }) {
  const { federation } = usePortal();
  if (!mayRecover(node)) return null;
  return (
    <button type="button" onClick={() => federation.retry(node.nodeId)}>
      <Icon name="retry" /> Retry<span class="unseen"> {node.name}</span>
    </button>
  );
}

/** The nodes whose records are missing from the table. They may have given their counts. */
export function RecordFailures({ nodes = [] }: { nodes?: NodeStatus[] }) {
  const inPanel = usePortal().counts.value.nodes?.filter(hasFailed) ?? [];
  return (
    <>
      {nodes.filter(hasFailed).map((node) => (
        <Notice key={node.nodeId}>
          <Details
            words={`Records of ${node.name} are missing. ${failureWords(node)}`}
            message={node.errors}
          />
          {!inPanel.some(({ nodeId }) => nodeId === node.nodeId) && <Retry node={node} />}
        </Notice>
      ))}
    </>
  );
}

interface SearchBoxProps {
  label: string;
  value: string;
  onInput: (text: string) => void;
}

export const SearchBox = ({ label, value, onInput }: SearchBoxProps) => (
  <span class="search-box">
    <Icon name="search" />
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value}
      maxLength={200}
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  </span>
);

interface TurnProps {
  label: string;
  isPossible: boolean;
  onTurn: () => void;
}

/** Turns a table's page. It is never `disabled`, which would drop the keyboard's focus. */
export const Turn = ({ label, isPossible, onTurn }: TurnProps) => (
  <button type="button" aria-disabled={!isPossible} onClick={() => isPossible && onTurn()}>
    {label}
  </button>
);

/** Holds a wide table, which the keyboard can then scroll. */
export const Scroller = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <div class="scroller" role="group" aria-label={label} tabIndex={0}>
    {children}
  </div>
);
