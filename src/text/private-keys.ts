// Private keys are found line by line, since tools number lines, put names before them, and show only a part of a file.
import { isWordlike } from './looks.ts';

export type Span = [from: number, to: number];

const MARKER = /-----(BEGIN|END) [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** A key of twice this length is found wherever it is cut. */
export const KEY_REACH = 8192;
/** Room between two lines of a key, for a path or the headers of an encrypted key. */
const LONGEST_GAP = 250;
const WHOLE_LINE = 60;
/** It starts with neither a diff's plus nor the letter of an escaped line break. */
const BASE64_RUN = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]{15,}=*/g;
const LAST_LINE = /(?<!\\)[A-Za-z\d/][A-Za-z\d+/]{0,15}=*(?=\r?\n|\\+[rn]| ?$)/g;

function spansOf(pattern: RegExp, text: string, from: number, to: number): Span[] {
  const runs = [...text.slice(from, to).matchAll(pattern)];
  return runs.map(({ index, 0: run }) => [from + index, from + index + run.length]);
}

/** The lines of base64 between two places that follow one another closely, from the start or back from the end. */
function findLines(text: string, from: number, to: number, isBackwards: boolean): Span[] {
  const runs = spansOf(BASE64_RUN, text, from, to).filter((span) => {
    const run = text.slice(...span);
    return /[A-Z]/.test(run) && (run.length >= WHOLE_LINE || !isWordlike(run));
  });
  const lines: Span[] = [];
  let edge = isBackwards ? to : from;
  for (const [start, end] of isBackwards ? runs.reverse() : runs) {
    if ((isBackwards ? edge - end : start - edge) > LONGEST_GAP) break;
    lines.push([start, end]);
    edge = isBackwards ? start : end;
  }
  return isBackwards ? lines.reverse() : lines;
}

/** The lines of each private key that has a marker in `text`, once for each of its two markers. */
export function findPrivateKeys(text: string): Span[][] {
  if (!text.includes('PRIVATE KEY')) return [];
  const markers = [...text.matchAll(MARKER)];
  const endOf = (marker: RegExpExecArray | undefined): number => (marker ? marker.index + marker[0].length : 0);
  return markers.flatMap((marker, at) => {
    const [before, after] = [markers[at - 1], markers[at + 1]];
    if (marker[1] === 'BEGIN') return [findLines(text, endOf(marker), after?.index ?? text.length, false)];
    const lines = findLines(text, endOf(before), marker.index, true);
    const last = lines.at(-1);
    return last ? [[...lines, ...spansOf(LAST_LINE, text, last[1], marker.index)]] : [];
  });
}
