import { NOT_AVAILABLE, selectedKeys, toggleBucket } from 'crosstally';
import { FederationProvider, useFederation, useQuery, useSearch } from 'crosstally/react';
import { useState } from 'react';

const facets = { damage: 'Damage', 'wildlife.size': 'Size', weekday: 'Weekday' };

function Facet({ field, aggregation: { buckets = [], exact }, filters, onChange }) {
  return (
    <section className="facet" aria-label={facets[field]}>
      <h2>{facets[field]}</h2>
      {buckets.map(({ key, doc_count }) => (
        <label key={key}>
          <input
            type="checkbox"
            checked={selectedKeys(filters, field).includes(key)}
            onChange={() => onChange(toggleBucket(filters, field, key))}
          />
          {key === NOT_AVAILABLE ? 'On nodes without this field' : key}{' '}
          <span>{exact ? doc_count : `≥ ${doc_count}`}</span>
        </label>
      ))}
    </section>
  );
}

function Nodes({ nodes }) {
  const { federation } = useFederation();
  return (
    <ul>
      {nodes.map(({ nodeId, name, status, hits, errors }) => (
        <li key={nodeId}>
          {name}: {{ OK: hits, PENDING: 'waiting' }[status] ?? errors}{' '}
          {errors && <button onClick={() => federation.retry(nodeId)}>Retry</button>}
        </li>
      ))}
    </ul>
  );
}

function Costliest({ filters }) {
  const fields = ['wildlife.species', 'airport.name', 'cost.total'];
  const orderBy = [{ field: 'cost.total', direction: 'DESC' }];
  const { result } = useSearch({ filters, fields, orderBy, first: 8 });
  return (
    <table>
      <caption>
        Costliest strikes{result?.complete === false && ', on the nodes that answered'}
      </caption>
      <tbody>
        {result?.hits.map((hit) => (
          <tr key={`${hit.nodeId}/${hit.id}`}>
            {fields.map((field) => (
              <td key={field}>{hit.fields[field]}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Portal() {
  const [filters, setFilters] = useState(null);
  const { result, previous, error } = useQuery({ filters, aggregations: Object.keys(facets) });
  const shown = result ?? previous;
  if (error) return <p role="alert">{error.message}</p>;
  if (!shown) return <p>Counting…</p>;
  return (
    <div className="columns" aria-busy={!result}>
      <div>
        {Object.entries(shown.aggregations).map(([field, aggregation]) => (
          <Facet
            key={field}
            field={field}
            aggregation={aggregation}
            filters={filters}
            onChange={setFilters}
          />
        ))}
      </div>
      <div>
        <h2 id="total">
          {shown.complete ? '' : 'At least '}
          {shown.total} strikes
        </h2>
        <Nodes nodes={shown.nodes} />
        <Costliest filters={filters} />
      </div>
    </div>
  );
}

export const App = ({ network }) => (
  <FederationProvider options={{ network }}>
    <Portal />
  </FederationProvider>
);
