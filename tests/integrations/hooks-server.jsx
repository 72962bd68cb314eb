// Prints the React example as a server renders it, for the network in the first argument.
import { renderToString } from 'react-dom/server';
import { App } from '../../examples/react/app.jsx';

process.stdout.write(renderToString(<App network={JSON.parse(process.argv[2])} />));
