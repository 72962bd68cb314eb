// The form in which the engine's SheetReader takes rows.

export const cellEnd = '\0';
export const rowEnd = '\x01';

/**
 * Text pasted into one sheet from several places may spell é in two ways. Latin-1 has only one, and
 * is recognised at once.
 */
export const normalized = (text: string): string =>
  /[\u0100-\uffff]/.test(text) ? text.normalize() : text;

export const joinRows = (rows: string[][]): string =>
  normalized(rows.map((row) => row.join(cellEnd) + rowEnd).join(''));
