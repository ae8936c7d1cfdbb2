import fs from 'node:fs';
import path from 'node:path';
import { ToolError } from '../core/errors.ts';
import { timeBox } from '../core/time-box.ts';
import { RESULT_LIMIT, type ToolOutput } from '../core/tool.ts';
import { compileGlobs } from '../text/glob.ts';
import type { FileToolDeps } from './deps.ts';
import { missing, statRegularFile } from './regular-file.ts';
import { runRipgrep } from './ripgrep.ts';

export const ROOM = RESULT_LIMIT - 200;
/** Far more than a result can hold. Past it, to go on would only change which names are shown. */
const MOST_NAMES = 20_000;

export type SearchDeps = Omit<FileToolDeps, 'takesImages'>;

interface Glob {
  args: string[];
  select<T>(items: T[], nameOf: (item: T) => string): T[];
}

/** ripgrep's own --glob would bring back ignored files. A file type does not, so it narrows the search first. */
export function compileGlob(glob: string, folder: string, cwd: string): Glob {
  const isNegated = /^!(?!\(.*\|)/.test(glob);
  const plain = glob.slice(Number(isNegated)).replace(/\/$/, '/**');
  if (!plain) throw new ToolError('The glob is empty. Use * for every file.');
  // With a path beside it, a glob is often still written from the working folder, or from the system's root.
  const start = [folder, showPath(folder, cwd)].find((each) => plain.startsWith(`${each}/`));
  const globs = [plain.includes('/') ? plain : `**/${plain}`, ...(start ? [plain.slice(start.length + 1)] : [])];
  const isMatch = compileGlobs(globs);
  const name = /(?:^|\/)((?:[\w.*-]|\{[\w.-]+(?:,[\w.-]+)+\})+)$/.exec(plain)?.[1];
  return {
    args: name && !isNegated && !name.includes('**') ? [`--type-add=wanted:${name}`, '--type=wanted'] : [],
    select<T>(items: T[], nameOf: (item: T) => string): T[] {
      const chosen = timeBox(1000, () => items.filter((item) => isMatch(nameOf(item)) !== isNegated));
      if (!chosen) throw new ToolError('The glob takes too long to match. Use fewer wildcards.');
      return chosen;
    },
  };
}

export function realPlace(place: string): { real: string; isFolder: boolean } {
  const isFolder = fs.statSync(place, { throwIfNoEntry: false })?.isDirectory() ?? false;
  if (!isFolder && !statRegularFile(place)) throw missing(place);
  return { real: fs.realpathSync.native(place), isFolder };
}

export function showPath(file: string, cwd: string): string {
  return file.startsWith(cwd + path.sep) ? file.slice(cwd.length + 1) : file;
}

export function toResult(lines: string[], isCut: boolean, nothing: string): ToolOutput {
  const rest = isCut ? '\n[There are more. Narrow the pattern or the path to see them.]' : '';
  const text = lines.join('\n') + rest;
  return text ? { text } : { text: nothing, found_nothing: nothing.startsWith('No ') };
}

export async function findFiles(
  place: string,
  pattern: string,
  deps: SearchDeps,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const { real: folder, isFolder } = realPlace(place);
  if (!isFolder) throw new ToolError(`${place} is a file; path must be a folder.`);
  const glob = compileGlob(pattern, folder, deps.cwd);
  const names: string[] = [];
  const take = (records: string[]): boolean => {
    names.push(...glob.select(records, String));
    return names.length < MOST_NAMES;
  };
  await runRipgrep({ folder, args: ['--files', ...glob.args], separator: '\0', take }, deps, signal);
  const lines: string[] = [];
  let room = ROOM;
  for (const name of names.sort()) {
    const file = path.join(folder, name);
    if (!deps.mayRead(file)) continue;
    const line = deps.mask.hide(showPath(file, deps.cwd));
    room -= line.length + 1;
    if (room < 0) break;
    lines.push(line);
  }
  return toResult(lines, room < 0 || names.length >= MOST_NAMES, 'No files match.');
}
