// Serves a CSV, JSON or NDJSON file as an Arranger node: node main.mjs records.csv [port]
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { createFederation } from 'crosstally';
import { createSchema } from 'crosstally/graphql';
import { createLocalIndex } from 'crosstally/local';
import { handlerFor } from './handler.mjs';

const [file, port = 4000] = process.argv.slice(2);
const local = await createLocalIndex({ domain: {} });
await local.load(new Blob([await readFile(file)]));
const schema = await createSchema(await createFederation({ local }));

const server = createServer(handlerFor(schema)).listen(port, '127.0.0.1', () => {
  console.log(`http://127.0.0.1:${server.address().port}/graphql`);
});
