// The form in which the engine's SheetReader takes rows.

export const cellEnd = '\0';
export const rowEnd = '\x01';

/** Normalizes too, since text pasted into one sheet from several places may spell é in two ways. */
export const joinRows = (rows: string[][]): string =>
  rows
    .map((row) => row.join(cellEnd) + rowEnd)
    .join('')
    .normalize();
