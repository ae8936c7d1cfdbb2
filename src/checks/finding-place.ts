import fs from 'node:fs';
import path from 'node:path';
import { pathFrom } from '../disk/real-path.ts';
import { decodeText } from '../text/decode.ts';
import { plural } from '../text/units.ts';

const LARGEST_MB = 64;

export interface FindingLocation {
  /** From the repository's root. */
  file?: string;
  line?: number;
  /** Stands for the line in a way that outlasts lines being added above it, and a change of indentation. */
  anchor?: string;
  /** Why a part of the place that was named is left out. */
  problem?: string;
}

async function checkLine(real: string, file: string, line: number): Promise<FindingLocation> {
  if (fs.statSync(real).size > LARGEST_MB * 2 ** 20)
    return { file, problem: `${file} is too large to check a line in` };
  const lines = (await decodeText(await fs.promises.readFile(real)))
    .replace(/\n$/, '')
    .split('\n', Math.min(line, 2 ** 31));
  if (line > lines.length) return { file, problem: `${file} has ${plural(lines.length, 'line')}, so no line ${line}` };
  const text = lines.at(-1)?.trim();
  return { file, line, anchor: `${lines.filter((each) => each.trim() === text).length} ${text}` };
}

/** As much of a finding's place as exists. A path is from the working folder or, failing that, from the root. */
export async function checkPlace(
  { file: named, line }: FindingLocation,
  cwd: string,
  root: string,
): Promise<FindingLocation> {
  if (!named) return line === undefined ? {} : { problem: `line ${line} is of no file` };
  const found = [cwd, root].map((folder) => path.resolve(folder, named)).find((each) => fs.existsSync(each));
  const real = found && fs.realpathSync.native(found);
  const file = real && pathFrom(root, real);
  if (!real || !file || !fs.statSync(real).isFile()) return { problem: `${named} is no file in the repository` };
  if (line === undefined) return { file };
  if (!Number.isInteger(line) || line < 1) return { file, problem: `there is no line ${line}` };
  return checkLine(real, file, line).catch(() => ({ file, problem: `${file} cannot be read` }));
}
