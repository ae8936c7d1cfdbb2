// The words that reports share for a review's coverage and a finding's code.
import { type ChangedFile, type ReviewedChange, unreadFiles } from '../core/coverage.ts';
import type { Finding } from '../core/events.ts';
import { formatCount, plural } from '../text/units.ts';
import { label } from './wording.ts';

/** Such as `3 files (+10 -2) against origin/main`. */
export function describeChange({ files, base_name }: ReviewedChange): string {
  const sum = (key: 'added' | 'removed'): string => formatCount(files.reduce((total, file) => total + file[key], 0));
  return `${plural(files.length, 'file')} (+${sum('added')} -${sum('removed')}) against ${label(base_name, 200)}`;
}

export function describeCoverage(change: ReviewedChange): string {
  const read = change.files.filter(({ read_by }) => read_by).length;
  const unread = unreadFiles(change).length;
  const counts = Object.entries({ 'left out': change.files.length - read - unread, 'not reviewed': unread });
  const rest = counts.map(([what, count]) => (count > 0 ? `, ${formatCount(count)} ${what}` : ''));
  return `Read ${formatCount(read)} of ${describeChange(change)}${rest.join('')}`;
}

/** A line for each file: those that were not reviewed, those that were left out and, if asked for, the rest. */
export function listCoverage(change: ReviewedChange, withRead: boolean): string[] {
  const name = ({ file }: ChangedFile): string => label(file, 300);
  const read = withRead ? change.files.filter(({ read_by }) => read_by) : [];
  return [
    ...unreadFiles(change).map((file) => `Not reviewed: ${name(file)}`),
    ...change.files.filter(({ left_out }) => left_out).map((file) => `Left out (${file.left_out}): ${name(file)}`),
    ...read.map((file) => `Read by ${file.read_by}: ${name(file)} (${file.status}, +${file.added} -${file.removed})`),
  ];
}

/** A finding's lines of code, numbered. `isNamed` is false for those around it. */
export function codeLines({ code, line = 0, end_line = line }: Finding): { text: string; isNamed: boolean }[] {
  if (!code) return [];
  const width = String(code.line + code.lines.length - 1).length;
  return code.lines.map((text, at) => {
    const number = code.line + at;
    return { text: `${String(number).padStart(width)}  ${text}`, isNamed: number >= line && number <= end_line };
  });
}
