import { useComputed } from '@preact/signals';
import { clearField, normalizeFilters, type FieldInfo } from 'crosstally';
import { useEffect, useRef, useState } from 'preact/hooks';
import { setUnknowns, unknownsIn } from '../filters/selection.js';
import { byGroup, isNumeric } from '../state/catalogue.js';
import { usePortal } from '../state/portal.js';
import { chipsOf } from '../words/clauses.js';
import { countText } from '../words/figures.js';
import { holds } from '../words/text.js';
import { Icon, SearchBox } from './parts.js';
import { RangeFacet } from './range-facet.js';
import { useSteady } from './steady.js';
import { Total } from './total.js';
import { ValueFacet } from './value-facet.js';

function Unknowns({ field }: { field: string }) {
  const { filters, address } = usePortal();
  const counted = unknownsIn(filters.value, field);
  if (!counted) return null;
  return (
    <label class="option unknowns">
      <input
        type="checkbox"
        checked={counted === 'all'}
        indeterminate={counted === 'some'}
        onChange={() =>
          address.go({ filters: setUnknowns(filters.value, field, counted !== 'all') })
        }
      />
      Count unknown values too
    </label>
  );
}

function Facet({ field }: { field: FieldInfo }) {
  const { catalogue, openFacets, filters, address, setOpen, federation } = usePortal();
  const { name } = field;
  // Of hundreds of facets, only those that change are drawn again.
  const isOpen = useComputed(() => openFacets.value.some((open) => open.name === name)).value;
  // A clause that also names other fields is not this facet's to clear.
  const isFiltered = useComputed(
    () =>
      clearField(filters.value, name)?.content.length !==
      normalizeFilters(filters.value)?.content.length,
  ).value;
  const heading = useRef<HTMLButtonElement>(null);
  const label = catalogue.labelOf(name);
  const clear = () => {
    heading.current?.focus();
    address.go({ filters: clearField(filters.value, name) });
  };
  const discovered = catalogue.discovered.value.size;
  const nodeCount = federation.nodes.length;
  const Body = isNumeric(field) ? RangeFacet : ValueFacet;
  return (
    <div class="facet" role="group" aria-label={label}>
      <h3>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(name, !isOpen)}
          ref={heading}
        >
          <Icon name="chevron" />
          <span>{label}</span>
          {field.nodes.length < discovered && (
            <small>
              {countText({
                least: field.nodes.length,
                atMost: discovered < nodeCount ? null : undefined,
              })}{' '}
              of {nodeCount} nodes
            </small>
          )}
        </button>
        {isFiltered && (
          <button type="button" class="quiet" onClick={clear}>
            Clear<span class="unseen"> {label}</span>
          </button>
        )}
      </h3>
      {isOpen && field.description && <p class="description">{field.description}</p>}
      {isOpen && <Body field={field} />}
      {isOpen && <Unknowns field={name} />}
    </div>
  );
}

export function FacetPanel() {
  const { catalogue } = usePortal();
  const [text, setText] = useState('');
  const steady = useSteady('.facet');
  const all = catalogue.facets.value;
  const found = all.filter(({ name }) => holds(catalogue.labelOf(name), text) || holds(name, text));
  // The facets that start open come first, and the dictionary's groups after them.
  const featured = found.filter((field) => catalogue.featured.value.includes(field));
  const others = byGroup(found.filter((field) => !featured.includes(field)));
  const facetOf = (field: FieldInfo) => <Facet key={field.name} field={field} />;
  const nothing = catalogue.loading.value ? 'Discovering fields…' : 'No node has listed a field.';
  return (
    <div class="facets" {...steady}>
      <div class="facets-head">
        <h2>Filters</h2>
        <SearchBox label="Find a field" value={text} onInput={setText} />
      </div>
      {[
        ...featured.map(facetOf),
        ...others.flatMap(([group, members]) => [
          (group || others.length > 1) && (
            <h2 key={`group ${group}`} class="facet-group">
              {group || 'Other'}
            </h2>
          ),
          ...members.map(facetOf),
        ]),
      ]}
      {found.length === 0 && (
        <p class="empty">{all.length > 0 ? 'No field has that name.' : nothing}</p>
      )}
    </div>
  );
}

/** The facets on a narrow screen. */
export function FacetDrawer() {
  const { filters, catalogue } = usePortal();
  const dialog = useRef<HTMLDialogElement>(null);
  const [isOpen, setOpen] = useState(false);
  const active = chipsOf(filters.value, catalogue).length;
  useEffect(() => {
    const close = () => dialog.current?.close();
    addEventListener('popstate', close);
    return () => removeEventListener('popstate', close);
  }, []);
  const open = () => {
    setOpen(true);
    dialog.current?.showModal();
  };
  return (
    <>
      <button type="button" class="primary drawer-button" onClick={open}>
        <Icon name="filter" /> Filters{active > 0 && ` (${active})`}
      </button>
      <dialog class="drawer" aria-label="Filters" ref={dialog} onClose={() => setOpen(false)}>
        <form method="dialog">
          <strong role="status">{isOpen && <Total />}</strong>
          <button class="primary">Done</button>
        </form>
        {isOpen && <FacetPanel />}
      </dialog>
    </>
  );
}
