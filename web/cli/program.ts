// The commands, their options and their help.
import { Command, Option } from 'commander';
import { examples, list, webAddress, wholeNumber, withStatus } from './arguments.js';
import { check } from './check/check.js';
import { exportRecords, largestPage, usualPage } from './export/export.js';
import { fail } from './failure.js';
import { init } from './init/init.js';
import { manualPage, version } from './package-files.js';
import { preview, usualPort } from './preview.js';
import { query } from './query/query.js';
import { addServe } from './serve/command.js';

const tokenHelp = `
Tokens come from the environment, and go only to nodes that list the header:
  CROSSTALLY_TOKEN          sent as "Authorization: Bearer ..."
  CROSSTALLY_TOKEN_LYON     the same, for the node whose id is Lyon
  CROSSTALLY_HEADER_NAME    the whole value of any other listed header`;

/** A command that contacts nodes. */
function nodeCommand(program: Command, name: string): Command {
  return program
    .command(name)
    .addOption(new Option('--token <token>').hideHelp())
    .on('option:token', () =>
      fail('Other users of this machine can read arguments. Set CROSSTALLY_TOKEN instead.'),
    )
    .option(
      '--timeout <seconds>',
      'how long a node may take over one request (default: 30)',
      wholeNumber(1, 86_400),
    );
}

const networkCommand = (program: Command, name: string) =>
  nodeCommand(program, name)
    .argument('<network>', 'a network.json, or the folder that holds it')
    .option('--origin <url>', 'where the portal is published', webAddress);

const requestCommand = (program: Command, name: string, formats: string[]) =>
  networkCommand(program, name)
    .option(
      '-r, --request <json>',
      'the request as JSON, @FILE to read it, or - for standard input',
    )
    .addOption(new Option('-f, --format <format>', 'what to write').choices(formats))
    .option('--bom', 'start CSV or TSV with a byte order mark, which Excel needs for accents')
    .option('--permissions <names>', 'yours, for nodes that are skipped without them', list);

function addInit(program: Command): void {
  nodeCommand(program, 'init')
    .summary('write a portal folder from files and node URLs')
    .description(
      'Writes a ready portal into the folder, with a network.json drafted from the sources, and ' +
        'lists what is left to decide. It never overwrites your work. A data file is copied into ' +
        'the folder, and is public once you publish that.',
    )
    .argument('<folder>', 'made if it does not exist')
    .argument('[sources...]', 'data files and node URLs. NAME=SOURCE names a node')
    .option('--load <json>', 'how to read the data files, such as {"encoding":"windows-1252"}')
    .option('--update', "replace only the portal's own files with those of this version")
    .addHelpText(
      'after',
      examples(
        'init portal porto.xlsx https://lyon.example/graphql',
        'init portal Oslo=https://search.oslo.example/samples   # OpenSearch, with its index',
        "init portal 'https://lyon.example/graphql#specimen'    # Arranger, with its document type",
        'init portal --update',
      ),
    )
    .addHelpText('after', tokenHelp)
    .action(withStatus(init));
}

function addPreview(program: Command): void {
  program
    .command('preview')
    .summary('serve a portal folder on this machine')
    .description('Serves the folder on loopback, to this machine alone, until you press Ctrl-C.')
    .argument('<folder>', 'a folder that init wrote')
    .option(
      '-p, --port <number>',
      `0 takes any free port (default: ${usualPort}, or a free one)`,
      wholeNumber(0, 65_535),
    )
    .addHelpText('after', examples('preview portal', 'preview portal --port 3000'))
    .action(withStatus(preview));
}

function addCheck(program: Command): void {
  networkCommand(program, 'check')
    .summary('report what would make a count wrong, or keep a browser out')
    .description(
      'Asks every node for its fields, values and ranges, and tests whether a browser on the ' +
        "portal's origin may reach it. Each finding says what to change. The exit status is 1 if " +
        'there are findings; notes alone leave it at 0.',
    )
    .addOption(new Option('-f, --format <format>', 'what to write').choices(['text', 'json']))
    .addHelpText(
      'after',
      examples(
        'check portal/network.json',
        'check portal/network.json --origin https://portal.example.org',
      ),
    )
    .addHelpText('after', tokenHelp)
    .action(withStatus(check));
}

function addQuery(program: Command): void {
  requestCommand(program, 'query', ['table', 'csv', 'json'])
    .summary('print counts')
    .description(
      'Counts across the network, and prints a table unless you name another format. A count ' +
        'that is not exact is written as "120 to 128" or "at least 120". The exit status is 2 if ' +
        'a node did not answer in full.',
    )
    .addHelpText(
      'after',
      examples(
        'query portal/network.json',
        `query portal/network.json --request '{"aggregations":["sex","age"]}'`,
        'query portal/network.json --request @request.json --format csv > counts.csv',
      ),
    )
    .addHelpText('after', tokenHelp)
    .action(withStatus(query));
}

function addExport(program: Command): void {
  requestCommand(program, 'export', ['csv', 'tsv', 'jsonl'])
    .summary('write the matching records')
    .description(
      'Writes every matching record of the nodes that have "records": true. The format follows ' +
        "the output's extension, or is CSV. The file appears only once it is whole. The exit " +
        'status is 2 if a node did not give all of its records.',
    )
    .option('-o, --output <file>', 'a new file (default: standard output)')
    .option('--force', 'replace the file if it exists, once the export is whole')
    .option('--fields <names>', 'the columns, with commas between them (default: all)', list)
    .option(
      '--page-size <number>',
      `records to ask a server for at once (default: ${usualPage})`,
      wholeNumber(1, largestPage),
    )
    .addHelpText(
      'after',
      examples(
        'export portal/network.json --output records.csv',
        'export portal/network.json --fields sex,age --format jsonl',
        `export portal/network.json -o women.tsv \\\n    --request '{"filters":{"op":"in","content":{"fieldName":"sex","value":["Female"]}}}'`,
      ),
    )
    .addHelpText('after', tokenHelp)
    .action(withStatus(exportRecords));
}

export function createProgram(): Command {
  const program = new Command('crosstally')
    .description('One search over many independent servers: draft a portal, check it, and count.')
    .version(version)
    .showHelpAfterError('Add --help for the options and examples.')
    .addHelpText(
      'after',
      `${examples(
        'init portal porto.xlsx https://lyon.example/graphql',
        'check portal/network.json',
        'preview portal',
      )}\n\nThe exit status is 0, 1 for an error or findings, and 2 for an incomplete answer.` +
        `\nThe manual is at ${manualPage}`,
    );
  for (const add of [addInit, addPreview, addCheck, addQuery, addExport, addServe]) add(program);
  return program;
}
