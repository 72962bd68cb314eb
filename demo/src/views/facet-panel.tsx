import { useComputed } from '@preact/signals';
import { clearField, type FieldInfo } from 'crosstally';
import { useRef, useState } from 'preact/hooks';
import { isNumeric } from '../state/catalogue.js';
import { usePortal } from '../state/portal.js';
import { chipsOf } from '../words/clauses.js';
import { figureText } from '../words/figures.js';
import { holds } from '../words/text.js';
import { Icon, SearchBox } from './parts.js';
import { RangeFacet } from './range-facet.js';
import { Total } from './summary.js';
import { ValueFacet } from './value-facet.js';

function Facet({ field }: { field: FieldInfo }) {
  const { catalogue, openFacets, filtered, filters, address, setOpen, federation } = usePortal();
  const { name } = field;
  // Of hundreds of facets, only those that change are drawn again.
  const isOpen = useComputed(() => openFacets.value.some((open) => open.name === name)).value;
  const isFiltered = useComputed(() => filtered.value.includes(name)).value;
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
              {figureText(field.nodes.length, discovered < nodeCount ? 'atLeast' : 'exact')} of{' '}
              {nodeCount} nodes
            </small>
          )}
        </button>
        {isFiltered && (
          <button type="button" class="quiet" onClick={clear}>
            Clear<span class="unseen"> {label}</span>
          </button>
        )}
      </h3>
      {isOpen && <Body field={field} />}
    </div>
  );
}

export function FacetPanel() {
  const { catalogue } = usePortal();
  const [text, setText] = useState('');
  const all = catalogue.facets.value;
  const found = all.filter(({ name }) => holds(catalogue.labelOf(name), text) || holds(name, text));
  const nothing = catalogue.loading.value ? 'Discovering fields…' : 'No node has listed a field.';
  return (
    <div class="facets">
      <div class="facets-head">
        <h2>Filters</h2>
        <SearchBox label="Find a field" value={text} onInput={setText} />
      </div>
      {found.map((field) => (
        <Facet key={field.name} field={field} />
      ))}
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
