import { selectedRange, setRange, type FieldInfo } from 'crosstally';
import { Histogram } from '../charts/field-charts.js';
import { usePortal } from '../state/portal.js';
import { dayMs, isInstant, isoDay, lastDayBefore, toNumber } from '../words/ranges.js';
import { Figure } from './parts.js';

/** The records that a histogram cannot show. */
export function Unplotted({ field }: { field: FieldInfo }) {
  const { counts, partOf, recordsWord } = usePortal();
  const { aggregation, certainty } = partOf(counts.value, field.name);
  const groups = [
    [aggregation?.missing ?? 0, 'with no value'],
    [aggregation?.notAvailable ?? 0, 'on nodes without this field'],
  ] as const;
  return (
    <>
      {groups.map(
        ([count, words]) =>
          count > 0 && (
            <p key={words} class="muted">
              Not shown: <Figure value={count} certainty={certainty} /> {recordsWord(count)} {words}
              .
            </p>
          ),
      )}
    </>
  );
}

function inputText(bound: number | string | undefined, isDate: boolean): string {
  if (bound === undefined) return '';
  const value = toNumber(bound, isDate);
  if (!isDate) return String(value);
  return isInstant(value) ? isoDay(value) : '';
}

function RangeForm({ field: { name, type } }: { field: FieldInfo }) {
  const { filters, address } = usePortal();
  const isDate = type === 'date';
  const range = selectedRange(filters.value, name) ?? {};
  // A histogram's bar ends before its upper edge, and the form says so.
  const isBelow = !isDate && range.to !== undefined;
  const lastDay = isDate && range.to !== undefined ? lastDayBefore(range.to) : undefined;
  const isAbove = range.above !== undefined;
  const start = inputText(range.above ?? range.from, isDate);
  const end = lastDay ?? inputText(range.to ?? range.max, isDate);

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
    address.go({ filters: setRange(filters.value, name, next) });
  };

  // The key puts a range chosen elsewhere into the input, and leaves typing alone otherwise.
  const input = (label: string, text: string) => (
    <label key={label + text}>
      {label}
      {isDate ? (
        <input type="date" defaultValue={text} max="9998-12-31" />
      ) : (
        <input type="number" defaultValue={text} step="any" />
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
      {input(isAbove ? (isDate ? 'After' : 'Above') : 'From', start)}
      {input(isBelow ? 'Below' : 'To', end)}
      <button>Apply</button>
    </form>
  );
}

export const RangeFacet = ({ field }: { field: FieldInfo }) => (
  <div class="facet-body">
    <Histogram field={field} small />
    <Unplotted field={field} />
    <RangeForm field={field} />
  </div>
);
