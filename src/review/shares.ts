// The diff as an agent is shown it, and its division into shares.
import type { ChangedFile } from '../core/coverage.ts';
import { headEnd, oneLine } from '../text/cut.ts';

/** A file's diff, or a part of it. */
export interface Piece {
  /** The file's place in the change's list. */
  index: number;
  heading: string;
  text: string;
}

const HUNK = /^@@ -\d+(?:,\d+)? \+(\d+)(?:,\d+)? @@ ?(.*)/s;

/** Each line that the file now has gets its number, since a model that has to count them miscounts. */
export function numberLines(patch: string): string {
  const shown: string[] = [];
  let next: number | undefined;
  for (const line of patch.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const hunk = HUNK.exec(line);
    if (hunk) {
      next = Number(hunk[1]);
      shown.push(`@@ ${hunk[2]}`.trim());
    } else if (line.startsWith('diff --git ')) next = undefined;
    else if (next !== undefined) shown.push(/^[-\\]/.test(line) ? `\t${line}` : `${next++}\t${line}`);
    else if (/^(old|new) mode |^new file mode (?!100644)/.test(line)) shown.push(line);
  }
  return shown.join('\n');
}

/** Counts the lines of a patch that add and remove. */
export function countLines(patch: Buffer): Pick<ChangedFile, 'added' | 'removed'> {
  const counts = { added: 0, removed: 0 };
  let isInHunk = false;
  for (let at = 0; at < patch.length; at = patch.indexOf(10, at) + 1 || patch.length) {
    const sign = String.fromCharCode(patch[at] ?? 0);
    if (sign === '@' || sign === 'd') isInHunk = sign === '@';
    else if (isInHunk && sign === '+') counts.added++;
    else if (isInHunk && sign === '-') counts.removed++;
  }
  return counts;
}

/** Such as `src/a.js (modified, +3 -1)`. */
export function describeFile({ file, status, old_file, added, removed, left_out }: ChangedFile): string {
  const facts = [old_file ? `renamed from ${old_file}` : status, `+${added} -${removed}`];
  return oneLine(`${file} (${[...facts, ...(left_out ? [`left out: ${left_out}`] : [])].join(', ')})`, 1000);
}

/** Cuts before a hunk where it can, else between lines, and only else inside a line. */
function split(piece: Piece, size: number): Piece[] {
  const parts: string[] = [];
  let rest = piece.text;
  while (rest.length > size) {
    const start = rest.slice(0, headEnd(rest, size));
    const cuts = [start.lastIndexOf('\n@@') + 1, start.lastIndexOf('\n') + 1];
    const end = cuts.find((at) => at > size / 2) ?? start.length;
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  if (parts.length === 0) return [piece];
  const all = rest ? [...parts, rest] : parts;
  return all.map((text, at) => ({ ...piece, text, heading: `${piece.heading}, part ${at + 1} of ${all.length}` }));
}

const sizeOf = ({ heading, text }: Piece): number => heading.length + text.length;

/** Shares of about `size` characters at most. Files keep their order, so those of one folder stay together. */
export function divide(pieces: Piece[], size: number): Piece[][] {
  const shares: Piece[][] = [];
  let room = 0;
  for (const piece of pieces.flatMap((each) => split(each, size))) {
    if (sizeOf(piece) > room) {
      shares.push([]);
      room = size;
    }
    shares.at(-1)?.push(piece);
    room -= sizeOf(piece);
  }
  return shares;
}

export const showShare = (share: Piece[]): string =>
  share.map(({ heading, text }) => `### ${heading}\n${text}`).join('\n\n');
