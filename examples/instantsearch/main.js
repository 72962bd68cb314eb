import { createFederation } from 'crosstally';
import { createSearchClient } from 'crosstally/instantsearch';
import instantsearch from 'instantsearch.js';
import * as widgets from 'instantsearch.js/es/widgets/index.js';
import 'instantsearch.css/themes/satellite.css';

const network = await (await fetch('../network.json')).json();

const searchClient = createSearchClient(await createFederation({ network }), {
  sorts: { costliest: [{ field: 'cost.total', direction: 'DESC' }] },
  // The widgets know nothing of nodes. Without this, they get no counts while one is down.
  onStatus({ warnings }) {
    document.getElementById('status').textContent = warnings.join(' ');
  },
});

const item = (hit, { html, components }) => html`
  <div>
    <b>${components.Highlight({ hit, attribute: 'wildlife.species' })}</b>
    ${` in ${hit.airport.state}, $${hit.cost.total}`}
  </div>
`;

instantsearch({
  indexName: 'strikes',
  searchClient,
  future: { preserveSharedStateOnUnmount: true },
})
  .addWidgets([
    widgets.configure({ hitsPerPage: 6 }),
    widgets.searchBox({ container: '#search' }),
    widgets.refinementList({
      container: '#species',
      attribute: 'wildlife.species',
      limit: 6,
      searchable: true,
    }),
    widgets.refinementList({ container: '#damage', attribute: 'damage' }),
    widgets.rangeInput({ container: '#speed', attribute: 'speed_knots' }),
    widgets.stats({ container: '#stats' }),
    widgets.sortBy({
      container: '#sort',
      items: [
        { label: 'Best match', value: 'strikes' },
        { label: 'Costliest', value: 'costliest' },
      ],
    }),
    widgets.hits({ container: '#hits', templates: { item } }),
    widgets.pagination({ container: '#pages' }),
  ])
  .start();
