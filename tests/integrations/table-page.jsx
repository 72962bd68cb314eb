// Arranger's table on a page that shows no status.
import {
  ArrangerDataProvider,
  CountDisplay,
  Table,
  TableContextProvider,
  useArrangerData,
} from '@overture-stack/arranger-components';
import { createRoot } from 'react-dom/client';
import { createArrangerFetcher } from '../../dist/graphql.js';
import { createFederation } from '../../dist/index.js';

const network = await (await fetch('/examples/network.json')).json();
globalThis.federation = await createFederation({ network });
const fetcher = createArrangerFetcher(globalThis.federation, { columns: ['wildlife.size'] });

function Filter() {
  globalThis.setSQON = useArrangerData().setSQON;
}

createRoot(document.body.appendChild(document.createElement('div'))).render(
  <ArrangerDataProvider documentType="file" customFetcher={fetcher}>
    <Filter />
    <TableContextProvider>
      <CountDisplay />
      <Table />
    </TableContextProvider>
  </ArrangerDataProvider>,
);
