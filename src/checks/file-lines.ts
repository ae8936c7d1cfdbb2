/** One start in this many is kept, so that a file of millions of lines needs no index of that size. */
const STRIDE = 64;
/** Lines further down are known by their number alone. */
const MOST_COUNTED = 200_000;

/** The lines of a text. It is gone through once, and only as far as it is asked about. */
export class FileLines {
  readonly #text: string;
  readonly #starts: number[] = [];
  /** For each text, less its indentation, the lines that have it. */
  readonly #byText = new Map<string, number[]>();
  /** For each line, how many lines up to it have the same text. */
  readonly #ordinals: number[] = [];
  #count = 0;
  #next = 0;

  constructor(text: string) {
    this.#text = text;
  }

  /** How many lines there are, counting no further than `most`. */
  countUpTo(most: number): number {
    // An empty file has one line, so that a finding can point at it.
    while (this.#count < most && (this.#next < this.#text.length || this.#count === 0)) {
      const end = this.#endOf(this.#next);
      if (this.#count % STRIDE === 0) this.#starts.push(this.#next);
      if (++this.#count <= MOST_COUNTED) this.#remember(this.#text.slice(this.#next, end).trim());
      this.#next = end + 1;
    }
    return Math.min(this.#count, most);
  }

  /** Those of the lines `from` to `to` that exist, without their line ends. */
  slice(from: number, to: number): string[] {
    const last = this.countUpTo(to);
    const block = Math.floor((from - 1) / STRIDE);
    const lines: string[] = [];
    for (let line = block * STRIDE + 1, start = this.#starts[block] ?? 0; line <= last; line++) {
      const end = this.#endOf(start);
      if (line >= from) lines.push(this.#text.slice(start, end).replace(/\r$/, ''));
      start = end + 1;
    }
    return lines;
  }

  /** Stands for a line in a way that outlasts lines being added above it, and a change of indentation. */
  anchor(line: number): string {
    const text = this.slice(line, line)[0]?.trim();
    return `${this.#ordinals[line - 1] ?? `line ${line}`} ${text}`;
  }

  /** The line with this text that is nearest to `near`. */
  find(text: string, near: number): number | undefined {
    if (this.slice(near, near)[0]?.trim() === text.trim()) return near;
    this.countUpTo(MOST_COUNTED);
    const distance = (line: number): number => Math.abs(line - near);
    return this.#byText.get(text.trim())?.reduce((best, line) => (distance(line) < distance(best) ? line : best));
  }

  #remember(text: string): void {
    const same = this.#byText.get(text);
    if (!same) this.#byText.set(text, [this.#count]);
    this.#ordinals.push(same?.push(this.#count) ?? 1);
  }

  #endOf(start: number): number {
    const end = this.#text.indexOf('\n', start);
    return end === -1 ? this.#text.length : end;
  }
}
