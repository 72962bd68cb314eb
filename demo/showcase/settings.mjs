// The demonstration's network.json, apart from where its nodes are.
export const nodeSettings = {
  records: true,
  textFields: ['airport.name', 'wildlife.species', 'aircraft.model'],
};

export const portalSettings = {
  title: 'Wildlife Strike Network',
  description: 'Aircraft collisions with birds and other animals, 1990 to 2002, on three nodes.',
  recordName: { one: 'strike report', many: 'strike reports' },
  labels: {
    'aircraft.model': 'Aircraft',
    'aircraft.operator': 'Operator',
    'airport.name': 'Airport',
    'airport.state': 'State',
    'cost.other': 'Other costs (US$)',
    'cost.repair': 'Repair cost (US$)',
    'cost.total': 'Total cost (US$)',
    flight_phase: 'Phase of flight',
    speed_knots: 'Speed (knots)',
    'wildlife.species': 'Species',
  },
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
