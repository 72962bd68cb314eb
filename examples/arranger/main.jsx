import { BarChart, ChartsProvider, ChartsThemeProvider } from '@overture-stack/arranger-charts';
import {
  Aggregations,
  ArrangerDataProvider,
  Pagination,
  SQONViewer,
  Table,
  TableContextProvider,
} from '@overture-stack/arranger-components';
import { createFederation } from 'crosstally';
import { createArrangerFetcher } from 'crosstally/graphql';
import { createRoot } from 'react-dom/client';

const network = await (await fetch('../network.json')).json();

const fetcher = createArrangerFetcher(await createFederation({ network }), {
  facets: ['damage', 'wildlife.size', 'speed_knots'],
  columns: ['airport.state', 'wildlife.species', 'cost.total'],
  // The components know nothing of nodes. Without this, they get no counts while one is down.
  onStatus({ warnings }) {
    document.getElementById('status').textContent = warnings.join(' ');
  },
});

const axes = (legend) => ({ axisLeft: { legend }, axisBottom: { legend: 'Strikes' } });
const speeds = [
  { key: '0-149', to: 150 },
  { key: '150+', from: 150 },
];

createRoot(document.getElementById('app')).render(
  <ArrangerDataProvider documentType="file" customFetcher={fetcher}>
    <div className="columns">
      <Aggregations />
      <div>
        <SQONViewer />
        <ChartsProvider>
          <ChartsThemeProvider>
            <div className="chart" id="phases">
              <BarChart fieldName="flight_phase" maxBars={8} theme={axes('Phase')} />
            </div>
            <div className="chart" id="speeds">
              <BarChart fieldName="speed_knots" ranges={speeds} maxBars={2} theme={axes('Knots')} />
            </div>
          </ChartsThemeProvider>
        </ChartsProvider>
        <TableContextProvider>
          <Table />
          <Pagination />
        </TableContextProvider>
      </div>
    </div>
  </ArrangerDataProvider>,
);
