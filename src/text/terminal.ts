// biome-ignore-all lint/suspicious/noControlCharactersInRegex: acting on control characters is the job of this file
import { fits, GAP, headEnd, tailStart } from './cut.ts';
import { UNSEEN } from './defuse.ts';
import { type Excerpt, type ExcerptSizes, readExcerpt } from './excerpt.ts';
import type { Mask } from './mask.ts';

const HAS_CODES = /[\r\x08\x1b]/;
const PIECES = new RegExp(`(\\n|${UNSEEN.source})`);
const CURSOR_CODE = /^\x1b\[(\d*)([A-GJK])$/;
/** A move to the right stops here, or at the end of a longer line, so that a short code cannot make a long text. */
const COLUMNS = 200;
/** A cursor goes no further up than a screen is high. */
const ROWS = 100;
/** How much of each end of a log is played, since progress lines can be far longer than what they leave. */
const PLAYED_CHARACTERS = 250_000;

/** A terminal whose lines never wrap, and which keeps what a program clears from the whole screen. */
class Screen {
  readonly #lines: string[][] = [[]];
  #row = 0;
  #column = 0;

  get text(): string {
    return this.#lines.map((line) => line.join('')).join('\n');
  }

  get #line(): string[] {
    return this.#lines[this.#row] as string[];
  }

  write(text: string): void {
    const line = this.#line;
    while (text && line.length < this.#column) line.push(' ');
    for (const character of text) line[this.#column++] = character;
  }

  obey(code: string): void {
    const [, number, letter] = CURSOR_CODE.exec(code) ?? [];
    if (code === '\n') this.#newLine();
    else if (code === '\r') this.#column = 0;
    else if (code === '\b') this.#toColumn(this.#column - 1);
    else if (letter === 'K' || letter === 'J') this.#erase(letter, Number(number));
    else if (letter) this.#move(letter, Number(number) || 1);
  }

  #newLine(): void {
    this.#column = 0;
    if (++this.#row === this.#lines.length) this.#lines.push([]);
  }

  #toColumn(column: number): void {
    this.#column = Math.max(0, Math.min(column, Math.max(COLUMNS, this.#line.length)));
  }

  #move(letter: string, count: number): void {
    const last = this.#lines.length - 1;
    if ('AF'.includes(letter)) this.#row = Math.max(0, last - ROWS, this.#row - count);
    if ('BE'.includes(letter)) this.#row = Math.min(last, this.#row + count);
    const columns: Record<string, number> = {
      C: this.#column + count,
      D: this.#column - count,
      E: 0,
      F: 0,
      G: count - 1,
    };
    this.#toColumn(columns[letter] ?? this.#column);
  }

  #erase(letter: 'K' | 'J', part: number): void {
    const line = this.#line;
    if (part === 0) line.length = Math.min(line.length, this.#column);
    if (part === 0 && letter === 'J') this.#lines.length = this.#row + 1;
    if (letter === 'J' || part === 0) return;
    if (part === 2 || this.#column >= line.length - 1) line.length = 0;
    else line.fill(' ', 0, Math.min(this.#column + 1, COLUMNS));
    this.#toColumn(this.#column);
  }
}

/** What output leaves on a terminal: no colours, and only the last state of a line that was redrawn. Mask it first. */
export function asOnTerminal(output: string): string {
  if (!HAS_CODES.test(output)) return output;
  const screen = new Screen();
  for (const [at, piece] of output.split(PIECES).entries()) {
    if (at % 2 === 0) screen.write(piece);
    else screen.obey(piece);
  }
  return screen.text;
}

export interface TerminalExcerpt extends Excerpt {
  /** Whether the log has codes that the text lacks. */
  hasCodes: boolean;
}

/** An excerpt of a log as a terminal would show it. The sizes count what is left to see. */
export function readAsOnTerminal(file: string, sizes: ExcerptSizes, mask: Mask): TerminalExcerpt {
  const raw = readExcerpt(file, sizes, mask);
  if (!HAS_CODES.test(raw.text)) return { ...raw, hasCodes: false };
  const whole = 2 * PLAYED_CHARACTERS;
  const first = raw.isWhole ? raw : readExcerpt(file, { whole, head: sizes.head && PLAYED_CHARACTERS, tail: 0 }, mask);
  const start = asOnTerminal(first.text);
  if (first.isWhole && fits(start, sizes.whole)) return { ...first, text: mask.hide(start), hasCodes: true };
  const readEnd = (): string => readExcerpt(file, { whole: 0, head: 0, tail: PLAYED_CHARACTERS }, mask).text;
  const end = first.isWhole || !sizes.tail ? start : asOnTerminal(readEnd());
  const parts = [
    ...(sizes.head ? [mask.hide(start, 0, headEnd(start, sizes.head))] : []),
    ...(sizes.tail ? [mask.hide(end, tailStart(end, sizes.tail))] : []),
  ];
  return { text: parts.join(GAP), isWhole: false, bytes: first.bytes, hasCodes: true };
}
