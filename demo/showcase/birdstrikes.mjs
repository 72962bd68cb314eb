// Reports from the US Federal Aviation Administration's Wildlife Strike Database (a US government
// work, in the public domain), as published in vega-datasets, split by Census region.
import { readFile } from 'node:fs/promises';
import { installPortalPackages } from '../../scripts/lib/portal.mjs';

const west = ['Arizona', 'California', 'Colorado', 'Hawaii', 'Oregon', 'Utah', 'Washington'];
const north = [
  ...['Massachusetts', 'New Jersey', 'New York', 'Pennsylvania'],
  ...['Illinois', 'Indiana', 'Michigan', 'Minnesota', 'Missouri', 'Nebraska', 'Ohio'],
];
const seasons = ['Winter', 'Spring', 'Summer', 'Autumn'];
const monthNames = new Intl.DateTimeFormat('en-US', { month: 'long', timeZone: 'UTC' });
const weekdayNames = new Intl.DateTimeFormat('en-US', { weekday: 'long', timeZone: 'UTC' });

const fields = {
  id: 'keyword',
  'airport.name': 'keyword',
  'airport.state': 'keyword',
  'aircraft.model': 'keyword',
  'aircraft.operator': 'keyword',
  'wildlife.species': 'keyword',
  'wildlife.size': 'keyword',
  damage: 'keyword',
  flight_phase: 'keyword',
  time_of_day: 'keyword',
  year: 'keyword',
  month: 'keyword',
  season: 'keyword',
  speed_band: 'keyword',
  flight_date: 'date',
  speed_knots: 'integer',
  'cost.repair': 'long',
  'cost.other': 'long',
  'cost.total': 'long',
};

function regionOf(state) {
  if (west.includes(state)) return 'west';
  return north.includes(state) ? 'north' : 'south';
}

function speedFields(text) {
  if (text === '') return {};
  const knots = Number(text);
  const from = Math.floor(knots / 50) * 50;
  return { speed_knots: knots, speed_band: `${from}-${from + 49} knots` };
}

function toRecord(row, i) {
  const date = new Date(row['Flight Date']);
  return {
    id: `strike-${String(i + 1).padStart(5, '0')}`,
    airport: { name: row['Airport Name'], state: row['Origin State'] },
    aircraft: { model: row['Aircraft Make Model'], operator: row['Aircraft Airline Operator'] },
    wildlife: { species: row['Wildlife Species'], size: row['Wildlife Size'] },
    damage: row['Effect Amount of damage'],
    flight_phase: row['Phase of flight'],
    time_of_day: row['Time of day'],
    year: String(date.getUTCFullYear()),
    month: monthNames.format(date),
    season: seasons[Math.floor((date.getUTCMonth() + 1) / 3) % 4],
    flight_date: row['Flight Date'],
    ...speedFields(row['Speed IAS in knots']),
    cost: {
      repair: Number(row['Cost Repair']),
      other: Number(row['Cost Other']),
      total: Number(row['Cost Total $']),
    },
  };
}

const withWeekday = (record) => ({
  ...record,
  weekday: weekdayNames.format(new Date(record.flight_date)),
});

/** 10,000 real records as `{ nodeId, name, fields, records }`. Only the west has `weekday`. */
export async function strikeRegions() {
  await installPortalPackages();
  const file = new URL('../node_modules/vega-datasets/data/birdstrikes.csv', import.meta.url);
  const { csvParse } = await import('d3-dsv');
  const all = csvParse(await readFile(file, 'utf8')).map(toRecord);
  const region = (nodeId, name) => ({
    nodeId,
    name,
    fields,
    records: all.filter((record) => regionOf(record.airport.state) === nodeId),
  });
  const western = region('west', 'West');
  return [
    region('north', 'Northeast and Midwest'),
    region('south', 'South'),
    {
      ...western,
      fields: { ...fields, weekday: 'keyword' },
      records: western.records.map(withWeekday),
    },
  ];
}
