// An Edit or a Write as the change that it would make. Where a diff could not show all of that, there is none.
import fs from 'node:fs';
import path from 'node:path';
import { structuredPatch } from 'diff';
import * as v from 'valibot';
import type { ApprovalRequest } from '../agent/gate.ts';
import { readSmallFile } from '../disk/checkout.ts';
import { planEdit, planWrite } from '../files/change.ts';
import { openStoredText } from '../files/stored-text.ts';
import type { Style } from '../reports/terminal/paint.ts';
import type { Mask } from '../text/mask.ts';
import { callLines, spellOut } from './call-text.ts';
import type { Entry } from './entries.ts';

interface Viewer {
  cwd: string;
  mask: Mask;
  mayRead(file: string): boolean;
}

// Strict, since an argument under another name could change what the call does.
const WRITE = v.strictObject({ file_path: v.string(), content: v.string() });
const EDIT = v.strictObject({
  file_path: v.string(),
  old_string: v.string(),
  new_string: v.string(),
  replace_all: v.optional(v.boolean()),
});
/** The keyboard waits for the comparison. */
const LONGEST_COMPARISON_MS = 500;
const STYLES: Record<string, Style> = { '+': 'good', '-': 'bad', '@': 'dim', '\\': 'dim', ' ': 'plain' };

function plannedBytes(file: string, { tool, input }: Pick<ApprovalRequest, 'tool' | 'input'>): Buffer | undefined {
  try {
    if (tool === 'Write' && v.is(WRITE, input)) return planWrite(file, input.content).bytes;
    return tool === 'Edit' && v.is(EDIT, input) ? planEdit(file, input).bytes : undefined;
  } catch {
    // The call itself will fail in the same way, and say why.
    return undefined;
  }
}

function textOf(bytes: Buffer): string {
  const { toText, units } = openStoredText(bytes);
  return toText(units);
}

function compare(before: string, after: string, mask: Mask): string[] | undefined {
  const isAllCrlf = ![before, after].some((text) => /(?<!\r)\n/.test(text));
  // Masked whole, since a secret may have more lines than a hunk shows.
  const shown = (text: string): string => (isAllCrlf ? mask.hide(text).replaceAll('\r\n', '\n') : mask.hide(text));
  const options = { context: 3, timeout: LONGEST_COMPARISON_MS };
  const hunks = structuredPatch('', '', shown(before), shown(after), '', '', options)?.hunks;
  if (!hunks?.length) return undefined;
  const range = (start: number, count: number): string => `${count ? start : start - 1},${count}`;
  const rows = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
    ...lines.map((line) => `${line[0]} ${spellOut(line.slice(line[0] === '\\' ? 2 : 1))}`),
  ]);
  const secretsOf = (text: string): string =>
    JSON.stringify(mask.find(text).map(({ from, to }) => text.slice(from, to)));
  return secretsOf(before) === secretsOf(after) ? rows : [...rows, 'A masked secret is added, changed or removed.'];
}

/** The file's name, and then a unified diff. */
export function diffLines(
  request: Pick<ApprovalRequest, 'tool' | 'input' | 'access'>,
  { cwd, mask, mayRead }: Viewer,
): string[] | undefined {
  const { writes } = request.access;
  if (writes === undefined) return undefined;
  const file = path.resolve(cwd, writes);
  const isNew = !fs.existsSync(file);
  const old = isNew ? Buffer.alloc(0) : mayRead(file) && readSmallFile(file);
  const planned = old && plannedBytes(file, request);
  if (!old || !planned) return undefined;
  const before = textOf(old);
  const rows = before.includes('\0') ? undefined : compare(before, textOf(planned), mask);
  return rows && [...callLines({ input: { file_path: writes } }, mask), ...rows];
}

/** One entry for each run of lines that have the same colour. */
export function diffEntries(lines: string[]): Entry[] {
  const entries: Entry[] = [];
  for (const line of lines) {
    const style = STYLES[line[0] ?? ''] ?? 'bold';
    const last = entries.at(-1);
    if (last?.style === style) last.text += `\n${line}`;
    else entries.push({ kind: 'call', text: line, style });
  }
  return entries;
}
