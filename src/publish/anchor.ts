// Finds a finding's lines in the forge's diff. A review of a merge commit numbers them differently, so their text decides.
import type { Finding } from '../core/events.ts';
import type { FileDiff, InlineComment } from '../forges/forge.ts';
import { MASK } from '../text/mask.ts';

/** A finding keeps only the start of a long line. */
const COMPARED = 100;

/** Only where it `coversAll` of the finding's lines may a suggestion replace them. */
export type Anchor = Omit<InlineComment, 'body'> & { coversAll: boolean };

const startOf = (line: string): string => line.trim().slice(0, COMPARED);

/** Whether the diff, where it has the lines `from` to `to` at all, shows what the agent saw. */
function agrees({ code }: Finding, diff: FileDiff, shift: number, from: number, to: number): boolean {
  return (code?.lines ?? []).every((seen, at) => {
    const line = (code?.line ?? 0) + at;
    const shown = line >= from && line <= to ? diff.lines.get(line + shift)?.text : undefined;
    return shown === undefined || seen.includes(MASK) || startOf(shown) === startOf(seen);
  });
}

/** How far the finding has moved: to the nearest line that agrees with it, neighbours and all. */
function findShift(finding: Finding, line: number, diff: FileDiff): number | undefined {
  const own = finding.code?.lines[line - finding.code.line];
  if (!own?.trim() || own.includes(MASK)) return undefined;
  const shifts = [...diff.lines.keys()]
    .map((each) => each - line)
    .filter((shift) => agrees(finding, diff, shift, 1, Infinity));
  return shifts.sort((a, b) => Math.abs(a) - Math.abs(b))[0];
}

/** All of a finding's lines if one hunk holds them, or else the first that the diff holds. */
export function anchorOf(finding: Finding, diffs: Map<string, FileDiff>, mayHaveMoved: boolean): Anchor | undefined {
  const { file: path = '', line: start = 0, end_line = start } = finding;
  const diff = diffs.get(path);
  if (!diff || !start) return undefined;
  const end = Math.max(start, end_line);
  const moved = mayHaveMoved ? findShift(finding, start, diff) : undefined;
  if (moved === undefined && !agrees(finding, diff, 0, start, end)) return undefined;
  const [line, endLine] = [start + (moved ?? 0), end + (moved ?? 0)];
  const [first, last] = [diff.lines.get(line), diff.lines.get(endLine)];
  if (first && first.hunk === last?.hunk) return { path, diff, line, endLine, coversAll: true };
  const held = [...diff.lines.keys()].find((each) => each >= line && each <= endLine);
  return held ? { path, diff, line: held, endLine: held, coversAll: false } : undefined;
}
