// Arranger's `configs`, from which its components lay out facets, charts and tables.
import { CrosstallyError } from '../../client/errors.js';
import { fieldFinder, type Field } from './catalogue.js';

export interface Layout {
  /** The fields to show as facets, in order. By default, all but text fields. */
  facets?: string[];
  /** The fields to show as table columns, in order. By default, all. */
  columns?: string[];
  /** `{ field: label }`. By default, `donor.age_group` reads "Donor Age Group". */
  displayNames?: Record<string, string>;
}

export const configsTypes = `
  type Configs { downloads: Downloads, extended(fieldNames: [String]): JSON, facets: Facets, table: Table }
  type Downloads { allowCustomMaxRows: Boolean, maxRows: Int }
  type Facets { aggregations: [Facet] }
  type Facet {
    displayName: String, displayType: String, fieldName: String, isActive: Boolean, show: Boolean
  }
  type Table {
    columns: [Column], defaultSorting: [ColumnSort], maxResultsWindow: Int, rowIdFieldName: String
  }
  type ColumnSort { desc: Boolean, fieldName: String }
  type Column {
    accessor: String, canChangeShow: Boolean, displayFormat: String, displayName: String
    displayType: String, displayValues: JSON, fieldName: String, id: String, isArray: Boolean
    jsonPath: String, query: String, show: Boolean, sortable: Boolean, type: String
  }`;

const titleOf = (name: string) =>
  name.replace(/[._]+/g, ' ').replace(/(?<=^| )\p{Ll}/gu, (letter) => letter.toUpperCase());

const numberType = ({ isWhole }: Field) => (isWhole ? 'long' : 'double');

/** A name that no node offers is passed over, since its node may be down. */
function chosen(fields: Field[], names: string[] | undefined, option: string): Field[] {
  if (names === undefined) return fields;
  if (!Array.isArray(names)) {
    throw new CrosstallyError('invalid_config', `${option} must be a list of field names.`);
  }
  const find = fieldFinder(fields);
  return names.flatMap((name) => find(name) ?? []);
}

export function configsOf(fields: Field[], { facets, columns, displayNames = {} }: Layout): object {
  const find = fieldFinder(fields);
  const labels = new Map(
    Object.entries(displayNames).map(([name, text]) => [find(name)?.name, text]),
  );
  const display = (field: Field) => ({
    displayName: labels.get(field.name) ?? titleOf(field.name),
    // Arranger's components have no facet for a double.
    displayType: field.type === 'number' ? 'float' : field.type,
    displayValues: {},
    fieldName: field.listedName,
    isArray: field.hasLists ?? false,
  });
  const extended = fields.map((field) => ({
    ...display(field),
    isActive: false,
    primaryKey: false,
    quickSearchEnabled: false,
    rangeStep: 0,
    type: field.type === 'number' ? numberType(field) : field.type,
    unit: null,
  }));
  const column = (field: Field) => {
    const path = field.recordPath?.split('.') ?? [];
    return {
      ...display(field),
      accessor: path.join('.'),
      jsonPath: `$.${path.join('.')}`,
      query: path.reduceRight((inner, outer) => `${outer} { ${inner} }`),
      canChangeShow: true,
      show: true,
      sortable: field.type !== 'text',
    };
  };
  const countable = fields.filter(({ type }) => type !== 'text');

  return {
    downloads: { allowCustomMaxRows: false, maxRows: 100 },
    extended: ({ fieldNames }: { fieldNames?: string[] | null }) =>
      extended.filter(({ fieldName }) => fieldNames?.includes(fieldName) ?? true),
    facets: {
      aggregations: chosen(countable, facets, 'facets').map((field) => ({
        ...display(field),
        fieldName: field.graphqlName,
        isActive: true,
        show: true,
      })),
    },
    table: {
      columns: chosen(
        fields.filter(({ recordPath }) => recordPath),
        columns,
        'columns',
      ).map(column),
      maxResultsWindow: 10_000,
      rowIdFieldName: 'id',
    },
  };
}
