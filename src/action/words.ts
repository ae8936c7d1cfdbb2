import { UsageError } from '../core/errors.ts';

const PIECE = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/sy;
const COMMENT = /#.*/y;

interface Piece {
  /** How much of the text it takes up. */
  length: number;
  /** What it adds to a word. Undefined for a space, a comment or an escaped line break. */
  adds: string | undefined;
  isSpace: boolean;
}

function readPiece(text: string, at: number, isInWord: boolean, input: string): Piece {
  const pattern = !isInWord && text[at] === '#' ? COMMENT : PIECE;
  pattern.lastIndex = at;
  const [all = '', single, double, escaped, plain, space, stray] = pattern.exec(text) ?? [];
  if (stray) {
    const line = text.slice(0, at).split('\n').length;
    throw new UsageError(
      `The input ${input} has a ${stray} on line ${line} that is never closed. Close it, or write \\${stray}.`,
    );
  }
  const quoted = double?.replace(/\\(?:\n|(["\\$`]))/g, '$1');
  const adds = single ?? quoted ?? plain ?? (escaped === '\n' ? undefined : escaped);
  return { length: all.length, adds, isSpace: space !== undefined };
}

/** Words as a shell splits them, over any number of lines, with comments and without any expansion. */
export function splitWords(written: string, input = 'args'): string[] {
  const text = written.replace(/\r\n?/g, '\n').replace(/(?<=\s)\\\s*$/, '');
  const words: string[] = [];
  let word: string | undefined;
  for (let at = 0; at < text.length; ) {
    const { length, adds, isSpace } = readPiece(text, at, word !== undefined, input);
    at += length;
    if (adds !== undefined) word = (word ?? '') + adds;
    if (isSpace && word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

/** One item a line, less blank lines and comments. A backslash at its end carries a line on. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r\n?|\n/).filter((line) => !/^\s*#/.test(line));
  return lines
    .join('\n')
    .replaceAll('\\\n', '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
