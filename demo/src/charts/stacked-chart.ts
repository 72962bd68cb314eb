// A Chart.js bar chart, stacked by node, on which bars can be picked.
import { BarController, BarElement, CategoryScale, Chart, LinearScale, Tooltip } from 'chart.js';
import { LogarithmicScale, type ChartOptions } from 'chart.js';
import { countText, formatNumber, type Count } from '../words/figures.js';
import { shorten } from '../words/text.js';

Chart.register(BarController, BarElement, CategoryScale, LinearScale, LogarithmicScale, Tooltip);

export interface Bar {
  tick: string;
  label: string;
  count: Count;
  /** Outside the current selection. */
  isFaded: boolean;
}

export interface ChartModel {
  bars: Bar[];
  series: { name: string; colour: string; counts: Count[] }[];
  /** If not, the bars are an earlier request's, and show no numbers. */
  isKnown: boolean;
  isLogarithmic: boolean;
  horizontal: boolean;
  small: boolean;
}

const longestTick = 22;

function optionsOf(model: ChartModel, style: CSSStyleDeclaration) {
  const { bars, series, isKnown, isLogarithmic, horizontal, small } = model;
  const textOf = (count?: Count) => (isKnown && count ? countText(count) : '…');
  const sign = bars.some(({ count }) => count.atMost !== undefined) ? '≥ ' : '';
  const color = style.getPropertyValue('--muted');
  const line = style.getPropertyValue('--line');
  const font = { family: style.fontFamily, size: small ? 11 : 12 };
  const categories = {
    stacked: true,
    grid: { display: false },
    border: { color: line },
    ticks: { color, font, maxRotation: 0, autoSkip: !horizontal, autoSkipPadding: 14 },
  };
  const amounts = {
    // The axis starts below 1, so that a count of 1 has a bar.
    ...(isLogarithmic
      ? ({ type: 'logarithmic', min: 0.5 } as const)
      : ({ type: 'linear' } as const)),
    stacked: !isLogarithmic,
    display: !small,
    grid: { color: line, tickLength: 0 },
    border: { display: false },
    ticks: {
      color,
      font,
      padding: 8,
      precision: 0,
      maxRotation: 0,
      maxTicksLimit: isLogarithmic ? 12 : 5,
      // The sign is drawn on the axis, so that a copy of the picture keeps it.
      callback(value: number | string) {
        if (isLogarithmic && !/^10*$/.test(String(value))) return null;
        if (!isKnown) return '';
        return value === 0 ? '0' : sign + formatNumber(Number(value));
      },
    },
  };
  return {
    animation: false,
    maintainAspectRatio: false,
    indexAxis: horizontal ? 'y' : 'x',
    interaction: { mode: 'index', intersect: false, axis: horizontal ? 'y' : 'x' },
    scales: horizontal ? { x: amounts, y: categories } : { x: categories, y: amounts },
    plugins: {
      tooltip: {
        padding: 8,
        boxPadding: 4,
        titleFont: { ...font, weight: 600 },
        bodyFont: font,
        filter: ({ raw }, i) => (small ? i === 0 : raw !== 0),
        displayColors: !small,
        callbacks: {
          title: ([item]) => {
            const bar = item && bars[item.dataIndex];
            return bar ? `${bar.label}: ${textOf(bar.count)}` : '';
          },
          label: ({ dataset, datasetIndex, dataIndex }) =>
            small
              ? ''
              : `${dataset.label ?? ''}: ${textOf(series[datasetIndex]?.counts[dataIndex])}`,
        },
      },
    },
  } satisfies ChartOptions<'bar'>;
}

/** `onPick` gets the first and last bar of a click or a drag. */
export function createChart(
  canvas: HTMLCanvasElement,
  onPick: (first: number, last: number) => void,
) {
  let model: ChartModel | undefined;
  let tapped: number | undefined;
  let drag: { from: number; to: number } | undefined;

  const chart = new Chart<'bar', number[], string>(canvas, {
    type: 'bar',
    data: { labels: [], datasets: [] },
    options: { animation: false, maintainAspectRatio: false },
    plugins: [
      {
        id: 'brush',
        afterDatasetsDraw({ ctx, chartArea: { left, top, width, height } }) {
          if (!drag || !model || model.horizontal) return;
          const step = width / model.bars.length;
          const span = Math.abs(drag.to - drag.from) + 1;
          ctx.fillStyle = '#3b78e040';
          ctx.fillRect(left + step * Math.min(drag.from, drag.to), top, step * span, height);
        },
      },
    ],
  });

  function barAt({ offsetX, offsetY }: PointerEvent): number {
    const { left, top, width, height } = chart.chartArea;
    const count = model?.bars.length ?? 0;
    const along = model?.horizontal ? (offsetY - top) / height : (offsetX - left) / width;
    return Math.max(0, Math.min(count - 1, Math.floor(along * count)));
  }

  const dragTo = (next: typeof drag) => {
    drag = next;
    chart.draw();
  };
  canvas.onpointerdown = (event) => {
    if (event.button !== 0 || !chart.isPointInArea({ x: event.offsetX, y: event.offsetY })) return;
    canvas.setPointerCapture(event.pointerId);
    dragTo({ from: barAt(event), to: barAt(event) });
  };
  canvas.onpointermove = (event) => drag && dragTo({ ...drag, to: barAt(event) });
  canvas.onpointercancel = () => dragTo(undefined);
  canvas.onpointerup = ({ pointerType }) => {
    const picked = drag;
    dragTo(undefined);
    if (!picked) return;
    // A finger cannot hover, so its first tap on a bar only shows the tooltip.
    const isFirstTap = pointerType === 'touch' && picked.from === picked.to && tapped !== picked.to;
    tapped = isFirstTap ? picked.to : undefined;
    if (!isFirstTap) onPick(Math.min(picked.from, picked.to), Math.max(picked.from, picked.to));
  };

  return {
    show(next: ChartModel) {
      model = next;
      const { bars, series, horizontal } = next;
      chart.options = optionsOf(next, getComputedStyle(canvas));
      chart.data.labels = bars.map(({ tick }) => shorten(tick, longestTick));
      chart.data.datasets = series.map(({ name, colour, counts }, i) =>
        // Chart.js keeps the bars of a dataset that it has seen before.
        Object.assign(chart.data.datasets[i] ?? {}, {
          label: name,
          data: counts.map(({ least }) => least),
          backgroundColor: bars.map(({ isFaded }) => (isFaded ? `${colour}45` : colour)),
          categoryPercentage: 1,
          barPercentage: horizontal ? 0.68 : 0.88,
          maxBarThickness: horizontal ? 24 : undefined,
        }),
      );
      chart.update();
    },
    destroy: () => chart.destroy(),
  };
}
