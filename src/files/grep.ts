import path from 'node:path';
import { addToList } from '../core/lists-by-key.ts';
import type { ToolOutput } from '../core/tool.ts';
import { headEnd } from '../text/cut.ts';
import type { Mask } from '../text/mask.ts';
import { runRipgrep } from './ripgrep.ts';
import { compileGlob, ROOM, realPlace, type SearchDeps, showPath, toResult } from './search.ts';

const LINE_CHARACTERS = 500;

/** Grep's arguments, by Claude Code's names. */
export interface GrepQuery {
  pattern: string;
  glob?: string;
  type?: string;
  output_mode?: 'content' | 'files_with_matches' | 'count';
  '-i'?: boolean;
  '-A'?: number;
  '-B'?: number;
  '-C'?: number;
  multiline?: boolean;
  head_limit?: number;
  offset?: number;
}

// A record is `./NAME`, a NUL, and `LINE:TEXT` for a match, `LINE-TEXT` for a line beside one, or a count.
const isRecord = (record: string): boolean => /\0\d/.test(record);
const nameInRecord = (record: string): string => record.slice('./'.length, record.indexOf('\0'));

function formatRecord(record: string, shownPath: string, mask: Mask): string {
  const text = record.slice(record.indexOf('\0') + 1).replace(/\r$/, '');
  const end = headEnd(text, LINE_CHARACTERS);
  const cut = end < text.length ? ' [… cut]' : '';
  return `${mask.hide(shownPath)}${/^\d+-/.test(text) ? '-' : ':'}${mask.hide(text, 0, end)}${cut}`;
}

function flagsFor(query: GrepQuery, mask: Mask): string[] {
  const { output_mode = 'content', '-C': around = 0, '-A': after = around, '-B': before = around } = query;
  const byMode = {
    content: ['--line-number', `--after-context=${after}`, `--before-context=${before}`, '--no-context-separator'],
    files_with_matches: ['--count', '--max-count=1'],
    count: ['--count'],
  };
  return [
    ...['--with-filename', '--no-heading', '--crlf', '--engine=auto', ...byMode[output_mode]],
    // A name with a line break in it could pass for another file's.
    '--glob=!*\n*',
    ...[`--max-columns=${4 * LINE_CHARACTERS + mask.reach}`, '--max-columns-preview'],
    ...(query['-i'] ? ['--ignore-case'] : []),
    ...(query.multiline ? ['--multiline', '--multiline-dotall'] : []),
    `--regexp=${query.pattern}`,
  ];
}

export async function findLines(
  place: string,
  query: GrepQuery,
  deps: SearchDeps,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const { cwd, mask, mayRead } = deps;
  const { offset = 0, head_limit } = query;
  const { real, isFolder } = realPlace(place);
  const folder = isFolder ? real : path.dirname(real);
  const glob = isFolder && query.glob ? compileGlob(query.glob, folder, cwd) : undefined;
  const args = [
    ...flagsFor(query, mask),
    ...(query.type ? [`--type=${query.type}`] : (glob?.args ?? [])),
    // Pages fit together only where the files come in order, which costs ripgrep its threads.
    ...(offset || head_limit ? ['--sort=path'] : []),
    ...['--', isFolder ? './' : `./${path.basename(real)}`],
  ];
  const isReadable = new Map<string, boolean>();
  const found = new Map<string, string[]>();
  let [room, count, isCut, isBinary] = [ROOM, 0, false, false];
  const add = (record: string): void => {
    const file = path.join(folder, nameInRecord(record));
    if (!isReadable.has(file)) isReadable.set(file, mayRead(file));
    if (!isReadable.get(file) || ++count <= offset) return;
    const name = showPath(file, cwd);
    const line = query.output_mode === 'files_with_matches' ? mask.hide(name) : formatRecord(record, name, mask);
    room -= line.length + 1;
    isCut = room < 0 || count > offset + (head_limit || Infinity);
    if (!isCut) addToList(found, file, line);
  };
  const take = (all: string[]): boolean => {
    const records = all.filter(isRecord);
    isBinary ||= !isFolder && records.length < all.length;
    for (const record of glob?.select(records, nameInRecord) ?? records) if (!isCut) add(record);
    return !isCut;
  };
  await runRipgrep({ folder, args, separator: '\n', take }, deps, signal);
  const lines = [...found.keys()].sort().flatMap((file) => found.get(file) ?? []);
  if (lines.length === 0 && count > 0)
    return { text: `There are only ${count} results, so offset ${offset} is past them.` };
  return toResult(lines, isCut, isBinary ? 'The file matches, but it is binary.' : 'No matches.');
}
