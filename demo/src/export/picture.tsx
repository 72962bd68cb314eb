// Charts as SVG files, black on white and with their captions, whatever the page's colours.
import { render, type ComponentChildren } from 'preact';
import type { ChartModel } from '../charts/stacked-chart.js';
import { countText } from '../words/figures.js';
import { shorten } from '../words/text.js';
import { saveFile } from './files.js';

const width = 720;
const lineHeight = 16;
const headHeight = 44;

const wrap = (text: string) => text.match(/\S.{0,104}(?=\s|$)|\S{1,105}/g) ?? [];

interface Picture {
  title: string;
  height: number;
  drawing: ComponentChildren;
  captions: string[];
}

export function savePicture({ title, height, drawing, captions }: Picture): void {
  const lines = captions.flatMap(wrap);
  const fullHeight = headHeight + height + (lines.length + 2) * lineHeight;
  const holder = document.createElement('div');
  render(
    <svg
      viewBox={`0 0 ${width} ${fullHeight}`}
      width={width}
      height={fullHeight}
      font-family="sans-serif"
      font-size={12}
    >
      <title>{title}</title>
      <rect width={width} height={fullHeight} fill="white" />
      <text x={16} y={28} font-size={16} font-weight="bold">
        {title}
      </text>
      <g transform={`translate(0 ${headHeight})`}>{drawing}</g>
      {lines.map((line, i) => (
        <text key={i} x={16} y={headHeight + height + (i + 1.5) * lineHeight} fill="#444">
          {line}
        </text>
      ))}
    </svg>,
    holder,
  );
  const text = new XMLSerializer().serializeToString(holder.firstChild ?? holder);
  // XML cannot hold most control characters, and a node's values may.
  saveFile('chart', 'svg', [text.replace(/\p{Cc}/gu, ' ')]);
}

const rowHeight = 22;
const barEnd = 580;
const longestLabel = 56;
const longestName = 30;
const letterWidth = 6.8;
const legendColumns = 3;

/** One row for each bar, with its count in words, so that bounds are not lost. */
export function barDrawing({ bars, series }: Pick<ChartModel, 'bars' | 'series'>) {
  const labels = bars.map(({ label }) => shorten(label, longestLabel));
  const barStart = 24 + letterWidth * Math.max(10, ...labels.map(({ length }) => length));
  const scale = (barEnd - barStart) / Math.max(1, ...bars.map(({ count }) => count.least));
  const legendTop = bars.length * rowHeight + 12;
  const rows = bars.map(({ count, isFaded }, i) => {
    const lengths = series.map(({ counts }) => (counts[i]?.least ?? 0) * scale);
    const endOf = (parts: number) =>
      lengths.slice(0, parts).reduce((sum, length) => sum + length, barStart);
    return (
      <g key={i} transform={`translate(0 ${i * rowHeight})`}>
        <text x={barStart - 8} y={12} text-anchor="end">
          {labels[i]}
        </text>
        {series.map(({ colour }, part) => (
          <rect
            key={part}
            x={endOf(part)}
            width={lengths[part]}
            height={16}
            fill={colour}
            opacity={isFaded ? 0.3 : 1}
          />
        ))}
        <text x={endOf(series.length) + 6} y={12}>
          {countText(count)}
        </text>
      </g>
    );
  });
  const legend = series.map(({ name, colour }, i) => {
    const x = 16 + ((i % legendColumns) * width) / legendColumns;
    const y = legendTop + Math.floor(i / legendColumns) * lineHeight;
    return (
      <g key={name} transform={`translate(${x} ${y})`}>
        <rect width={10} height={10} fill={colour} />
        <text x={16} y={9}>
          {shorten(name, longestName)}
        </text>
      </g>
    );
  });
  const height = legendTop + Math.ceil(series.length / legendColumns) * lineHeight;
  return { height, drawing: [rows, legend] };
}
