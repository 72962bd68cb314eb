// Word breaking and Unicode normalisation, which the platform has the tables for.

type Word = [folded: string, start: number, end: number];

// The accents of Latin, Greek and Cyrillic, the points of Hebrew and Arabic, and soft hyphens.
// Other scripts' marks tell words apart.
const accents = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u00ad/g;

// Letters that Unicode does not take apart.
const plainLetters: Record<string, string> = {
  æ: 'ae',
  đ: 'd',
  ð: 'd',
  ħ: 'h',
  ı: 'i',
  ł: 'l',
  ø: 'o',
  œ: 'oe',
  ß: 'ss',
  þ: 'th',
};

function fold(text: string): string {
  return text
    .normalize('NFKD')
    .replace(accents, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[^ -~]/g, (letter) => plainLetters[letter] ?? letter);
}

// What counts as a word within a segment. Unicode keeps Crohn's, a_b and reads.vcf whole, and
// WebKit does not call numbers words. A mark between digits stays, as in 2.5. U+02BC is an
// apostrophe that Unicode takes for a letter.
const word = /(?:(?!\u02bc)[\p{L}\p{N}\p{M}\p{Cf}]|(?<=\d)[.,](?=\d))+/gu;

let segmenter: Intl.Segmenter | undefined;

// Some engines copy the whole input for every segment, so a long one is broken a part at a time.
const partLength = 1000;

export function breakWords(text: string): Word[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  const words: Word[] = [];
  for (let start = 0; start < text.length;) {
    const segments = [...segmenter.segment(text.slice(start, start + partLength))];
    // The last may go on in the next part.
    if (start + partLength < text.length && segments.length > 1) segments.pop();
    for (const { segment } of segments) {
      for (const { 0: found, index } of segment.matchAll(word)) {
        const folded = /[\p{L}\p{N}]/u.test(found) ? fold(found) : '';
        if (folded) words.push([folded, start + index, start + index + found.length]);
      }
      start += segment.length;
    }
  }
  return words;
}
