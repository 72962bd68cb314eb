// Evaluates SQON on plain records, one record at a time, sharing no code with the engine.
import {
  MISSING,
  NOT_AVAILABLE,
  compareUtf8,
  dotted,
  toInstant,
  valuesAt,
} from './network-view.mjs';

const day = 86_400_000;

const aliases = {
  '=': 'in',
  '==': 'in',
  '===': 'in',
  '!=': 'not-in',
  '!==': 'not-in',
  '>': 'gt',
  '>=': 'gte',
  '<': 'lt',
  '<=': 'lte',
};

const isGroup = (sqon) => Array.isArray(sqon.content);
const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const foldAscii = (text) => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** The fields that a filter names, as it spells them. */
export function fieldsOf(sqon) {
  if (!sqon) return [];
  if (isGroup(sqon)) return sqon.content.flatMap(fieldsOf);
  return sqon.content.fieldNames ?? [sqon.content.fieldName];
}

/** The first and last value that `bound` stands for: they differ for a date without a time. */
function span(field, bound) {
  if (field.type === 'number') return [field.toNumber(bound), field.toNumber(bound)];
  if (field.type !== 'date') return [String(bound), String(bound)];
  const start = toInstant(bound);
  return [start, /^\d{4}-\d\d-\d\d$/.test(bound) ? start + day - 1 : start];
}

const compare = (a, b) => (typeof a === 'string' ? compareUtf8(a, b) : a - b);

function equalityTest(field, wanted, literal) {
  if (!literal && typeof wanted === 'string' && wanted.includes('*')) {
    const pattern = new RegExp(`^${wanted.split('*').map(escapeRegExp).join('.*')}$`, 'su');
    return (value) => pattern.test(value);
  }
  const [first, last] = span(field, wanted);
  return (value) => (first === last ? value === first : value >= first && value <= last);
}

/** A test of whether some values include one of `wanted`. */
function membershipTest(field, wanted, literal) {
  const tests = wanted
    .filter((value) => value !== MISSING && value !== NOT_AVAILABLE)
    .map((value) => equalityTest(field, value, literal));
  return (values) =>
    values.length === 0 ? wanted.includes(MISSING) : tests.some((test) => values.some(test));
}

function rangeTest(field, op, bounds, halfOpen) {
  const spans = bounds.map((bound) => span(field, bound));
  const passes = {
    gt: (value, [, last]) => compare(value, last) > 0,
    gte: (value, [first]) => compare(value, first) >= 0,
    lt: (value, [first]) => compare(value, first) < 0,
    lte: (value, [, last]) => compare(value, last) <= 0,
  };
  if (op === 'between') {
    const below = halfOpen ? passes.lt : passes.lte;
    return (value) => spans.some((s) => passes.gte(value, s)) && spans.some((s) => below(value, s));
  }
  if (!passes[op]) throw new Error(`Unknown SQON operator: ${op}`);
  return (value) => spans.every((s) => passes[op](value, s));
}

function globTest(glob) {
  const wildcards = { '*': '.*', '?': '.' };
  const source = foldAscii(glob).replace(
    /\\(.)|./gsu,
    (token, escaped) => wildcards[token] ?? escapeRegExp(escaped ?? token),
  );
  const pattern = new RegExp(`^${source}$`, 'su');
  return (value) => pattern.test(foldAscii(String(value)));
}

/** Tests all the record's values of a field, or inside a pivot those of the child it has chosen. */
function onValues(field, test) {
  return (record, chosen = {}) => {
    const { nestedPath } = field;
    if (chosen[nestedPath]) return test(field.valuesIn(chosen[nestedPath]));
    const outer = Object.keys(chosen).findLast((path) => nestedPath?.startsWith(`${path}.`));
    if (!outer) return test(field.values(record));
    return test(
      valuesAt(chosen[outer], nestedPath.slice(outer.length + 1)).flatMap(field.valuesIn),
    );
  };
}

/** A node cannot judge whole values of a field that it splits into words. */
function judgedField(node, name) {
  const field = node.fields.get(dotted(name));
  return field?.type === 'text' ? undefined : field;
}

function compileSearch(node, { fieldNames, value }) {
  const test = globTest(value);
  const fields = fieldNames.map((name) => judgedField(node, name)).filter(Boolean);
  return anyOf(fields.map((field) => onValues(field, (values) => values.some(test))));
}

const anyOf = (tests) => (record, chosen) => tests.some((test) => test(record, chosen));
const allOf = (tests) => (record, chosen) => tests.every((test) => test(record, chosen));
const negate = (test) => (record, chosen) => !test(record, chosen);

function compileLeaf(node, op, content) {
  if (op === 'filter' || op === 'wildcard') return compileSearch(node, content);
  const wanted = [content.value].flat();
  if (op === 'all') {
    return allOf(wanted.map((value) => compileLeaf(node, 'in', { ...content, value })));
  }
  if (op === 'some-not-in') {
    const test = compileLeaf(node, 'not-in', content);
    return (record) => test(record);
  }

  const field = judgedField(node, content.fieldName);
  if (op === 'in' || op === 'not-in') {
    const expected = op === 'in';
    if (!field) return () => wanted.includes(NOT_AVAILABLE) === expected;
    const test = membershipTest(field, wanted, content.literal);
    return onValues(field, (values) => test(values) === expected);
  }
  if (!field) return () => false;
  const test = rangeTest(field, op, wanted, content.halfOpen);
  return onValues(field, (values) => values.some(test));
}

function compileGroup(node, { op, content }) {
  const tests = content.map((clause) => compileFilter(node, clause));
  // As in Arranger, an empty group of any kind matches everything.
  if (op === 'and' || tests.length === 0) return allOf(tests);
  return op === 'or' ? anyOf(tests) : negate(anyOf(tests));
}

/** A predicate over the records of one node of `networkView`. */
export function compileFilter(node, sqon) {
  if (!sqon) return () => true;
  const op = aliases[sqon.op] ?? sqon.op;
  const test = isGroup(sqon) ? compileGroup(node, sqon) : compileLeaf(node, op, sqon.content);

  const path = sqon.pivot && ['and', 'all'].includes(op) && pathOfPivot(node, sqon);
  if (!path) return test;
  return (record, chosen = {}) => {
    if (chosen[path]) return test(record, chosen);
    const outer = Object.keys(chosen).findLast((other) => path.startsWith(`${other}.`));
    const children = outer
      ? valuesAt(chosen[outer], path.slice(outer.length + 1))
      : valuesAt(record, path);
    // A record without children counts as having one empty child.
    if (children.length === 0) children.push({});
    return children.some((child) => test(record, { ...chosen, [path]: child }));
  };
}

/** The node's nested path of the pivot's name, or else the one that the group's fields share. */
function pathOfPivot(node, sqon) {
  const pivot = dotted(sqon.pivot);
  const paths = fieldsOf(sqon).flatMap((name) => node.fields.get(dotted(name))?.nestedPath ?? []);
  return paths.some((path) => `${path}.`.startsWith(`${pivot}.`)) ? pivot : paths[0];
}
