// The demonstration's network.json, apart from where its nodes are.
export const nodeSettings = {
  records: true,
  textFields: ['airport.name', 'wildlife.species', 'aircraft.model'],
};

const listOf = (words) => words.split(', ');
const keyword = (label, more) => ({ type: 'keyword', label, ...more });
const ordered = (label, values, more) => keyword(label, { values: listOf(values), ...more });
const dollars = (label) => ({ type: 'number', label, unit: 'US$' });
const inGroup = (group, fields) =>
  Object.fromEntries(Object.entries(fields).map(([name, field]) => [name, { ...field, group }]));

export const networkSettings = {
  entities: { airport: { id: 'airport.name', label: 'Airports' } },
  dictionary: {
    id: keyword('Report'),
    ...inGroup('Wildlife', {
      'wildlife.species': keyword('Species'),
      'wildlife.size': ordered('Wildlife size', 'Small, Medium, Large'),
    }),
    ...inGroup('Flight', {
      'aircraft.model': keyword('Aircraft'),
      'aircraft.operator': keyword('Operator'),
      flight_phase: ordered(
        'Phase of flight',
        'Parked, Taxi, Take-off run, Climb, Descent, Approach, Landing Roll',
      ),
      speed_knots: {
        type: 'number',
        label: 'Speed',
        unit: 'knots',
        description: 'Indicated airspeed at the strike.',
      },
      speed_band: keyword('Speed band'),
    }),
    ...inGroup('Place', { 'airport.name': keyword('Airport'), 'airport.state': keyword('State') }),
    ...inGroup('Time', {
      flight_date: { type: 'date', label: 'Flight date' },
      year: keyword('Year'),
      season: keyword('Season'),
      month: keyword('Month'),
      weekday: keyword('Weekday'),
      time_of_day: ordered('Time of day', 'Dawn, Day, Dusk, Night'),
    }),
    ...inGroup('Outcome', {
      damage: ordered('Damage', 'None, Minor, Medium, Substantial', {
        description: 'To the aircraft, as reported.',
      }),
      'cost.repair': dollars('Repair cost'),
      'cost.other': dollars('Other costs'),
      'cost.total': dollars('Total cost'),
    }),
  },
};

export const portalSettings = {
  title: 'Wildlife Strike Network',
  description: 'Aircraft collisions with birds and other animals, 1990 to 2002, on three nodes.',
  recordName: { one: 'strike report', many: 'strike reports' },
  facets: ['wildlife.species', 'wildlife.size', 'flight_date', 'damage'],
  charts: ['flight_date', 'speed_knots', 'flight_phase', 'airport.state'],
  columns: [
    'flight_date',
    'airport.name',
    'wildlife.species',
    'aircraft.model',
    'damage',
    'cost.total',
  ],
  hidden: ['id'],
  credit: {
    text: 'Data: a sample of the FAA Wildlife Strike Database (US Federal Aviation Administration, public domain), from vega-datasets.',
    url: 'https://wildlife.faa.gov/',
  },
};
