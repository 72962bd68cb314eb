// Two or three overlapping circles, 720 wide. Their areas say nothing: the numbers do.
import { shorten } from '../words/text.js';

const colours = ['#3b78e0', '#f0973a', '#22a795'];
const radius = 125;
const longestName = 26;
const longestLargeCount = 8;

type Point = [x: number, y: number];

const centres: Point[] = [
  [285, 160],
  [435, 160],
  [360, 280],
];
const namePlaces: Point[] = [
  [250, 20],
  [470, 20],
  [360, 428],
];
/** By the positions of the circles that a region lies in. */
const regionPlaces: Record<string, Point> = {
  '0': [230, 145],
  '1': [490, 145],
  '2': [360, 340],
  '0,1': [360, 130],
  '0,2': [290, 240],
  '1,2': [430, 240],
  '0,1,2': [360, 198],
};

export const vennHeight = (circles: number): number => (circles > 2 ? 440 : 295);

interface VennProps {
  names: string[];
  regions: { inside: number[]; text: string }[];
}

export function Venn({ names, regions }: VennProps) {
  const textAt = ([x, y]: Point = [0, 0], text: string, isName: boolean) => (
    <text
      key={`${x} ${y}`}
      x={x}
      y={y}
      text-anchor="middle"
      fill="currentColor"
      font-weight={isName ? 'bold' : 'normal'}
      font-size={isName || text.length > longestLargeCount ? 14 : 18}
    >
      {isName ? shorten(text, longestName) : text}
    </text>
  );
  return (
    <g>
      {centres.slice(0, names.length).map(([x, y], i) => (
        <circle
          key={i}
          cx={x}
          cy={y}
          r={radius}
          fill={colours[i]}
          fill-opacity={0.2}
          stroke={colours[i]}
        />
      ))}
      {names.map((name, i) => textAt(namePlaces[i], name, true))}
      {regions.map(({ inside, text }) => textAt(regionPlaces[String(inside)], text, false))}
    </g>
  );
}
