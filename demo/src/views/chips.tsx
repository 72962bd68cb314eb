import type { Sqon } from 'crosstally';
import { useRef } from 'preact/hooks';
import { usePortal } from '../state/portal.js';
import { chipsOf } from '../words/clauses.js';
import { Icon } from './parts.js';

export function Chips() {
  const { filters, catalogue, address } = usePortal();
  const group = useRef<HTMLDivElement>(null);
  const chips = chipsOf(filters.value, catalogue);
  const change = (next: Sqon | null) => {
    // The button is about to go, and would take the keyboard's place with it.
    group.current?.focus({ preventScroll: true });
    address.go({ filters: next });
  };
  return (
    <div class="chips" role="group" aria-label="Active filters" tabIndex={-1} ref={group}>
      {chips.length === 0 && <span class="muted">No filters applied</span>}
      {chips.map(({ field, text, without }, i) => (
        <button
          key={i}
          type="button"
          class="chip"
          // The second click of a double click would land on the next chip.
          onClick={({ detail }) => detail < 2 && change(without())}
        >
          <span class="unseen">Remove </span>
          <span>
            {field && <span class="muted">{field}: </span>}
            {text}
          </span>
          <Icon name="close" />
        </button>
      ))}
      {chips.length > 1 && (
        <button type="button" class="quiet" onClick={() => change(null)}>
          Clear all
        </button>
      )}
    </div>
  );
}
