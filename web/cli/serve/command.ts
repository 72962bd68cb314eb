// The options and help of `crosstally serve`.
import { InvalidArgumentError, type Command } from 'commander';
import { examples, list, webAddress, wholeNumber, withStatus } from '../arguments.js';

export interface ServeOptions {
  port: number;
  host: string;
  name?: string[];
  origin?: string[];
  fields?: string[];
  person?: string;
  domain?: string;
  load?: string;
  below?: number;
  roundTo?: number;
  records?: boolean;
  issuer?: string;
  audience?: string;
  rate?: number;
}

const usualPort = 4000;

/** A number, or the word `none`, which stands for `none`. */
const orNone = (least: number, none: number) => (text: string) =>
  text === 'none' ? none : wholeNumber(least, 1_000_000)(text);

const origins = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...list(text).map((each) => (each === '*' ? each : webAddress(each).origin)),
];

function hostName(text: string): string {
  // Node takes an empty host for every address.
  if (/^[\w.:%-]+$/.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError('Give a name such as counts.example.org, or an IP address.');
}

const hostNames = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...list(text).map(hostName),
];

export function addServe(program: Command): void {
  program
    .command('serve')
    .summary("serve a private file's counts as a node")
    .description(
      'Answers as an Arranger node with the document type "file", until you press Ctrl-C. The ' +
        'file stays on this machine, and is read again when it changes. By default the node ' +
        'listens on loopback, gives counts only, hides those under 5 and rounds the rest to 5.',
    )
    .argument('<file>', 'a data file of any format that a local index reads')
    .option('-p, --port <number>', '0 takes any free port', wholeNumber(0, 65_535), usualPort)
    .option('--host <address>', 'the address to listen on', hostName, '127.0.0.1')
    .option('--name <hosts>', "the node's public names, if a proxy passes them on", hostNames)
    .option(
      '--origin <urls>',
      'the portals that may ask, or * (default: those on this machine)',
      origins,
    )
    .option(
      '--fields <names>',
      'the fields on offer, with commas between them (default: all)',
      list,
    )
    .option(
      '--person <field>',
      'the id that tells people apart, or none (default: guessed by name)',
    )
    .option('--below <number>', 'hide counts of fewer people, or none (default: 5)', orNone(0, 0))
    .option(
      '--round-to <number>',
      'round counts to its multiples, or none (default: 5)',
      orNone(1, 1),
    )
    .option('--records', 'give the records too. Nothing is then hidden or rounded')
    .option('--domain <json>', 'the types of the fields, as JSON or @FILE')
    .option('--load <json>', 'how to read the file, such as {"encoding":"windows-1252"}')
    .option('--issuer <url>', 'ask for a token of this OpenID provider')
    .option('--audience <name>', 'whom such a token must be for')
    .option(
      '--rate <number>',
      'requests a minute from one address, or none (default: 3000)',
      orNone(1, Infinity),
    )
    .addHelpText(
      'after',
      examples(
        'serve patients.csv --port 4000',
        'serve samples.xlsx --person donor_id --fields donor_id,sex,age --below 10',
        'serve patients.csv --name counts.example.org --origin https://portal.example.org \\\n' +
          '    --issuer https://login.example.org --audience counts',
      ),
    )
    .action(
      withStatus(async (file: string, options: ServeOptions) => {
        const { serve } = await import('./serve.js');
        return serve(file, options);
      }),
    );
}
