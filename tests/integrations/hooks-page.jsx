// Renders the hooks under Strict Mode from props that a test chooses, and records every render.
import { FederationProvider, useFederation, useFields, useQuery } from '../../dist/react.js';
import { StrictMode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot, hydrateRoot } from 'react-dom/client';
import { App } from '../../examples/react/app.jsx';

export const renders = [];
export const federations = new Set();
const container = document.body.appendChild(document.createElement('div'));
let root;

function Probe({ request }) {
  const { federation } = useFederation();
  const { result, previous, error, loading } = useQuery(request);
  const fields = useFields().result?.length;
  if (federation) federations.add(federation);
  const totals = { total: result?.total, previous: previous?.total };
  renders.push({ request, result, ...totals, loading, error: error?.code, fields });
  return null;
}

/** `token` is given as a function that is new in each render. */
export function render({ options, token, request }) {
  root ??= createRoot(container);
  const headers = token && (() => ({ Authorization: token }));
  flushSync(() =>
    root.render(
      <StrictMode>
        <FederationProvider options={{ headers, ...options }}>
          <Probe request={request} />
        </FederationProvider>
      </StrictMode>,
    ),
  );
}

export const unmount = () => root.unmount();

export function hydrate(html, network) {
  container.innerHTML = html;
  hydrateRoot(
    container,
    <StrictMode>
      <App network={network} />
    </StrictMode>,
  );
}
