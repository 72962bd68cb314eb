// Each number's range beside the other nodes', which shows days against years.
import type { FieldInfo } from 'crosstally';
import { isObject } from '../json-input.js';
import { dateText, quoted, rounded } from '../output/words.js';
import { sourceOf } from './fields.js';
import type { Finding, Span } from './findings.js';
import { entryFor, type NodeSurvey, type Survey } from './survey.js';

interface Extent {
  node: NodeSurvey;
  min: number;
  mean: number;
  max: number;
}

/** Below the 12 of months against years, and above what populations usually differ by. */
const suspectRatio = 8;

const unitsInAYear = [
  ['month', 12],
  ['week', 365.25 / 7],
  ['day', 365.25],
] as const;

const extentsOf = (field: FieldInfo, nodes: NodeSurvey[]): Extent[] =>
  nodes.flatMap((node) => {
    const { min, avg, max } = node.aggregations.get(field.name)?.stats ?? {};
    return min == null || avg == null || max == null ? [] : { node, min, mean: avg, max };
  });

const writerFor = ({ type }: FieldInfo) =>
  type === 'date' ? (value: number) => dateText(Math.round(value)).slice(0, 10) : rounded;

export const spansOf = ({ fields, answering }: Survey): Span[] =>
  fields.flatMap((field) =>
    extentsOf(field, answering).map(({ node, min, mean, max }) => {
      const text = writerFor(field);
      const { nodeId } = node.info;
      return { field: field.name, nodeId, min: text(min), mean: text(mean), max: text(max) };
    }),
  );

const sizeOf = ({ min, max }: Extent) => Math.max(Math.abs(min), Math.abs(max));

/** How many times as large its values are, if both the mean and the extreme say so. */
function ratioTo(extent: Extent, other: Extent): number {
  const ratios = [Math.abs(extent.mean / other.mean), sizeOf(extent) / sizeOf(other)];
  const isFarOff =
    ratios.every((ratio) => ratio >= suspectRatio && ratio < Infinity) ||
    ratios.every((ratio) => ratio <= 1 / suspectRatio && ratio > 0);
  return isFarOff ? (ratios[0] ?? 1) : 1;
}

const hasOtherSign = (one: Extent, other: Extent) =>
  (one.max < 0 && other.min >= 0) || (other.max < 0 && one.min >= 0);

function conversionAdvice(field: FieldInfo, { settings }: NodeSurvey, ratio: number): string {
  const source = sourceOf(entryFor(settings.fieldMap, field.name) ?? field.name);
  const entry = (setting: string) =>
    `${quoted(field.name)}: { "field": ${quoted(source)}, ${setting} }`;
  const [unit] = unitsInAYear.find(([, count]) => ratio > count / 1.6 && ratio < count * 1.6) ?? [];
  if (!unit || (field.unit ?? 'year') !== 'year') {
    return `If its unit differs, write ${entry('"scale": ...')} in its fieldMap, or a "unit" in place of the scale.`;
  }
  const declare = field.unit ? '' : ', and "unit": "year" in the dictionary';
  return `If these are ${unit}s against years, write ${entry(`"unit": "${unit}"`)} in its fieldMap${declare}.`;
}

function numberFindingsOf(field: FieldInfo, extents: Extent[]): Finding[] {
  const text = writerFor(field);
  const span = ({ min, max }: Extent) => `${text(min)} to ${text(max)}`;
  const [least, most] = (field.range ?? []).map((end) =>
    typeof end === 'string' ? Date.parse(end) : end,
  );
  const isInRange = ({ min, max }: Extent) => min >= (least ?? min) && max <= (most ?? max);
  const trusted = extents.some(isInRange) ? extents.filter(isInRange) : extents;
  const usual = trusted.toSorted((a, b) => sizeOf(a) - sizeOf(b))[(trusted.length - 1) >> 1];

  return extents.flatMap((extent): Finding[] => {
    const { node } = extent;
    const about = { nodeId: node.info.nodeId, field: field.name };
    const other = field.type === 'number' && usual ? usual : extent;
    const ratio = ratioTo(extent, other);
    const beside = `, against ${span(other)} on ${other.node.info.nodeId}`;
    const convert = conversionAdvice(field, node, ratio);
    if (!isInRange(extent)) {
      const problem = `Its values run from ${span(extent)}, outside the dictionary's range of ${field.range?.join(' to ') ?? ''}${ratio === 1 ? '' : beside}.`;
      const codes = 'If a value such as 999 is a code, list it in the dictionary\'s "missing".';
      const ways = ratio === 1 ? [codes, field.type === 'number' && convert] : [convert];
      const change = [...ways, 'If the values are right, widen the range.'].filter(Boolean);
      return [{ ...about, code: 'out_of_range', problem, change: change.join(' ') }];
    }
    if (ratio === 1 && !hasOtherSign(extent, other)) return [];
    const isStated = isObject(entryFor(node.settings.fieldMap, field.name));
    return [
      {
        ...about,
        code: 'other_scale',
        isNote: isStated,
        problem: `Its values run from ${span(extent)}${beside}.`,
        change: isStated
          ? 'See that the conversion in its fieldMap is right.'
          : `${convert} If the values are right, say so with "scale": 1.`,
      },
    ];
  });
}

export const numberFindings = ({ fields, answering }: Survey): Finding[] =>
  fields.flatMap((field) => numberFindingsOf(field, extentsOf(field, answering)));
