import { createFederation } from 'crosstally';
import { FederationProvider } from 'crosstally/react';
import network from '../network.js';
import { Total } from './total.jsx';

export const dynamic = 'force-dynamic';

// A server component, which counts on the server and renders the provider for the browser.
export default async function Page() {
  const federation = await createFederation({ network });
  const { total } = await federation.query();
  federation.close();
  return (
    <FederationProvider options={{ network }}>
      <p id="server">{total}</p>
      <Total />
    </FederationProvider>
  );
}
