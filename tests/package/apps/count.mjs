import { createFederation } from 'crosstally';

const federation = await createFederation({ network: JSON.parse(process.argv[2]) });
console.log(JSON.stringify(await federation.query({ aggregations: ['status'] })));
federation.close();
