import path from 'node:path';
import type { Finding } from '../core/events.ts';
import { headEnd } from '../text/cut.ts';
import { decodeText } from '../text/decode.ts';
import { type Mask, replaceFound } from '../text/mask.ts';
import { plural } from '../text/units.ts';
import { FileLines } from './file-lines.ts';
import type { FindFile, SourceFile } from './finding-files.ts';

const LARGEST_MB = 64;
/** The files that were read last are kept, up to this size in all. */
const KEPT_BYTES = 16 * 2 ** 20;
const CODE = { around: 2, mostLines: 16, longestLine: 240 };
/** A private key is known by its first line, which may be this far above the lines that are shown. */
const KEY_LINES = 110;
const LONGEST_ANCHOR = 10_000;

export type NamedPlace = Pick<Finding, 'file' | 'line' | 'end_line'>;

export interface CheckedPlace extends NamedPlace, Pick<Finding, 'code'> {
  /** Stands for the line in a way that outlasts lines being added above it, and a change of indentation. */
  anchor?: string;
  /** Why a part of the place that was named is left out. */
  problem?: string;
}

interface PlacesSetup {
  /** Where a relative path may start from, in order. */
  folders: string[];
  findFile: FindFile;
  mask: Mask;
}

function codeAround(lines: FileLines, line: number, last: number, mask: Mask): Finding['code'] {
  const from = Math.max(1, line - CODE.around);
  const to = Math.min(last + CODE.around, from + CODE.mostLines - 1);
  const top = Math.max(1, from - KEY_LINES);
  const all = lines.slice(top, to + KEY_LINES).map((each) => each.slice(0, 2 * CODE.longestLine + mask.reach));
  const text = all.join('\n');
  const secrets = mask.find(text);
  let start = all.slice(0, from - top).reduce((sum, each) => sum + each.length + 1, 0);
  const shown = all.slice(from - top, to - top + 1).map((each) => {
    const at = start;
    start += each.length + 1;
    return replaceFound(text, secrets, at, at + headEnd(each, CODE.longestLine));
  });
  return { line: from, lines: shown };
}

/** Checks the places that findings name against the files. */
export class Places {
  readonly #setup: PlacesSetup;
  readonly #kept = new Map<string, Promise<FileLines>>();
  #keptBytes = 0;

  constructor(setup: PlacesSetup) {
    this.#setup = setup;
  }

  /** As much of a place as exists. Where the line's `text` is known, the place follows it. */
  async check({ file: named, line, end_line }: NamedPlace, text?: string): Promise<CheckedPlace> {
    if (!named) return line === undefined ? {} : { problem: `line ${line} is of no file` };
    const source = await this.#find(named);
    if (!source) return { problem: `${named} is no file in the repository` };
    const { file, size } = source;
    if (line === undefined) return { file };
    if (!Number.isInteger(line) || line < 1) return { file, problem: `there is no line ${line}` };
    if (size > LARGEST_MB * 2 ** 20) return { file, problem: `${file} is too large to check a line in` };
    const lines = await this.#linesOf(source).catch(() => undefined);
    if (!lines) return { file, problem: `${file} cannot be read` };
    const now = text === undefined ? line : lines.find(text, line);
    if (now === undefined) return { file, problem: `line ${line} has changed` };
    return this.#checkLines(file, lines, now, (end_line ?? line) + now - line);
  }

  #checkLines(file: string, lines: FileLines, line: number, end: number): CheckedPlace {
    const count = lines.countUpTo(Math.max(line, end));
    const lacks = (wanted: number): string => `${file} has ${plural(count, 'line')}, so no line ${wanted}`;
    if (line > count) return { file, problem: lacks(line) };
    const isRange = Number.isInteger(end) && end >= line;
    const last = isRange && end <= count ? end : line;
    const { mask } = this.#setup;
    return {
      file,
      line,
      end_line: last > line ? last : undefined,
      code: codeAround(lines, line, last, mask),
      anchor: mask.hide(lines.anchor(line).slice(0, LONGEST_ANCHOR)),
      ...(last !== end && { problem: isRange ? lacks(end) : `lines ${line} to ${end} are no range` }),
    };
  }

  async #find(named: string): Promise<SourceFile | undefined> {
    for (const folder of this.#setup.folders) {
      const source = await this.#setup.findFile(path.resolve(folder, named));
      if (source) return source;
    }
    return undefined;
  }

  #linesOf({ version, size, read }: SourceFile): Promise<FileLines> {
    const known = this.#kept.get(version);
    if (known) return known;
    if (this.#keptBytes > KEPT_BYTES) {
      this.#kept.clear();
      this.#keptBytes = 0;
    }
    const lines = read().then(async (bytes) => new FileLines(await decodeText(bytes)));
    this.#kept.set(version, lines);
    this.#keptBytes += size;
    return lines;
  }
}
