// The form in which the engine's SheetReader takes rows.

export const cellEnd = '\0';
export const rowEnd = '\x01';

/** Normalizes too, since text pasted into one sheet from several places may spell é in two ways. */
export const joinRows = (rows: string[][]): string =>
  rows
    .map((row) => row.join(cellEnd) + rowEnd)
    .join('')
    .normalize();

/** Turns lines of UTF-8 with an ASCII delimiter into rows, in place. Gives their number. */
export function markRows(bytes: Uint8Array, delimiter: string): number {
  const between = delimiter.charCodeAt(0);
  const [newline, cellMark, rowMark] = [10, cellEnd.charCodeAt(0), rowEnd.charCodeAt(0)];
  let rows = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] === between) {
      bytes[at] = cellMark;
    } else if (bytes[at] === newline) {
      bytes[at] = rowMark;
      rows++;
    }
  }
  return rows;
}
