import type { FieldInfo, Sqon } from 'crosstally';
import { useLayoutEffect, useState } from 'preact/hooks';
import { Histogram, unplottedOf } from '../charts/field-charts.js';
import { changeRange, rangeOf } from '../filters/selection.js';
import { partOf } from '../state/aggregations.js';
import { usePortal } from '../state/portal.js';
import { dayMs, isInstant, isoDay, toLastNumber, toNumber } from '../words/ranges.js';
import { Figure, Remarks } from './parts.js';

export function Unplotted({ field }: { field: FieldInfo }) {
  const { counts, recordsWord } = usePortal();
  const { aggregation, isKnown } = partOf(counts.value, field.name);
  return unplottedOf(aggregation).map(({ count, words }) => (
    <p key={words} class="muted">
      Not shown: <Figure count={isKnown ? count : undefined} /> {recordsWord(count.least)} {words}.
    </p>
  ));
}

/** The range in force, as the form shows it. Its last day is always included. */
function formOf(filters: Sqon | null, { name, type }: FieldInfo) {
  const isDate = type === 'date';
  const { from, above, to, max } = rangeOf(filters, name) ?? {};
  const text = (bound: number | string | undefined, read: typeof toNumber, shift = 0) => {
    if (bound === undefined) return '';
    const value = read(bound, isDate);
    if (!isDate) return String(value);
    return isInstant(value + shift) ? isoDay(value + shift) : '';
  };
  return {
    start: above === undefined ? text(from, toNumber) : text(above, toLastNumber),
    end: to === undefined ? text(max, toLastNumber) : text(to, toNumber, -1),
    isAbove: above !== undefined,
    // A range that was dragged on a histogram ends below its last bar's upper edge.
    isBelow: !isDate && to !== undefined,
  };
}

function RangeForm({ field }: { field: FieldInfo }) {
  const { filters, address } = usePortal();
  const isDate = field.type === 'date';
  const [shown, setShown] = useState(() => formOf(filters.value, field));
  const { isAbove, isBelow } = shown;
  useLayoutEffect(() => setShown(formOf(filters.value, field)), [address.choices.value]);

  const apply = (form: HTMLFormElement) => {
    const [first, last] = form.querySelectorAll('input');
    if (!first || !last) return;
    const [from, until] = [first, last].map((input) =>
      input.value === '' ? undefined : input.valueAsNumber,
    );
    if (from !== undefined && until !== undefined && until < from) {
      last.setCustomValidity('The end must not come before the start.');
      last.reportValidity();
      return;
    }
    const lower = isAbove ? 'above' : 'from';
    const next = isDate
      ? {
          [lower]: first.value || undefined,
          to: until === undefined ? until : isoDay(until + dayMs),
        }
      : { [lower]: from, [isBelow ? 'to' : 'max']: until };
    address.go({ filters: changeRange(filters.value, field.name, next) });
  };

  const input = (label: string, value: string, onType: (text: string) => void) => (
    <label>
      {label}
      {isDate ? (
        <input
          type="date"
          max="9998-12-31"
          value={value}
          onInput={(event) => onType(event.currentTarget.value)}
        />
      ) : (
        <input
          type="number"
          step="any"
          value={value}
          onInput={(event) => onType(event.currentTarget.value)}
        />
      )}
    </label>
  );
  return (
    <form
      class="range"
      onInput={({ currentTarget }) =>
        currentTarget.querySelectorAll('input').forEach((each) => each.setCustomValidity(''))
      }
      onSubmit={(event) => {
        event.preventDefault();
        event.currentTarget.querySelector('button')?.focus();
        apply(event.currentTarget);
      }}
    >
      {input(isAbove ? (isDate ? 'After' : 'Above') : 'From', shown.start, (start) =>
        setShown({ ...shown, start }),
      )}
      {input(isBelow ? 'Below' : 'To', shown.end, (end) =>
        setShown({ ...shown, end, isBelow: false }),
      )}
      <button>Apply</button>
    </form>
  );
}

export const RangeFacet = ({ field }: { field: FieldInfo }) => (
  <div class="facet-body">
    <Histogram field={field} small />
    <Unplotted field={field} />
    <Remarks
      part={partOf(usePortal().counts.value, field.name)}
      consequence="The bars may be too low."
    />
    <RangeForm field={field} />
  </div>
);
