import fs from 'node:fs';
import { ToolError } from '../core/errors.ts';
import type { ToolOutput } from '../core/tool.ts';
import { MASK } from '../text/mask.ts';
import { plural } from '../text/units.ts';
import { showNearestMatch } from './nearest-match.ts';
import { missing, statRegularFile } from './regular-file.ts';
import { findSpans, replaceSpans } from './replace.ts';
import { saveFile } from './save.ts';
import { openStoredText, type Span } from './stored-text.ts';

const LARGEST_MB = 32;
/** A write compares the old lines with the new. Against a larger file, what a model can write is all new. */
const LARGEST_COMPARED_BYTES = 4 * 2 ** 20;

/** What a file is to hold, and its facts as it is now. Working that out changes nothing. */
interface Planned {
  bytes: Buffer;
  stats: fs.Stats | undefined;
}

export function planWrite(file: string, content: string): Planned {
  const stats = statRegularFile(file);
  let bytes: Buffer = Buffer.from(content);
  if (stats && stats.size <= LARGEST_COMPARED_BYTES && content && !content.startsWith('\ufeff')) {
    const stored = openStoredText(fs.readFileSync(file));
    const isText = !stored.units.includes('\0');
    if (isText) bytes = stored.toBytes(replaceSpans(stored, [{ start: 0, end: stored.units.length }], content));
  }
  return { bytes, stats };
}

export function writeFile(file: string, content: string): ToolOutput {
  const { bytes, stats } = planWrite(file, content);
  saveFile(file, bytes, stats);
  const kept = bytes.equals(Buffer.from(content)) ? '' : ', in the encoding and line ends that it had';
  return { text: `${stats ? 'Replaced' : 'Created'} ${file} (${plural(bytes.length, 'byte')})${kept}.`, wrote: file };
}

function lineNumbers(units: string, spans: Span[]): string {
  let line = 1;
  let lineEnd = units.indexOf('\n');
  const numbers = spans.slice(0, 5).map(({ start }) => {
    for (; lineEnd !== -1 && lineEnd < start; line++) lineEnd = units.indexOf('\n', lineEnd + 1);
    return line;
  });
  return numbers.join(', ') + (spans.length > numbers.length ? ', …' : '');
}

function explainAbsence(text: string, wanted: string): string {
  const squeeze = (each: string): string => each.replace(/\s+/g, '');
  if (wanted.includes('\ufffd')) return 'Each \ufffd stands for bytes that are not UTF-8: choose text without one.';
  if (wanted.includes(MASK)) return `${MASK} stands for a secret: choose text without it.`;
  if (/^\d+\t/.test(wanted)) return 'Leave out the line numbers that Read adds.';
  if (squeeze(text).includes(squeeze(wanted))) return 'It differs only in white space: copy it exactly from Read.';
  return 'Read the file again, and copy the text exactly.';
}

interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

export function planEdit(file: string, edit: Edit, mayShow = false): Planned & { count: number } {
  const { old_string, new_string, replace_all } = edit;
  if (!old_string) throw new ToolError('old_string is empty. To create or fill a file, use Write.');
  if (old_string === new_string) throw new ToolError('old_string and new_string are the same.');
  const stats = statRegularFile(file);
  if (!stats) throw missing(file);
  if (stats.size > LARGEST_MB * 2 ** 20) {
    throw new ToolError(`${file} is over the ${LARGEST_MB} MB that Edit takes. Use a command.`);
  }
  const stored = openStoredText(fs.readFileSync(file));
  const spans = findSpans(stored.units, stored.toUnits(old_string));
  if (spans.length === 0) {
    const text = stored.toText(stored.units);
    const nearest = mayShow ? showNearestMatch(text, old_string) : '';
    throw new ToolError(`old_string is not in ${file}. ${explainAbsence(text, old_string)}${nearest}`);
  }
  if (spans.length > 1 && !replace_all) {
    throw new ToolError(
      `old_string occurs ${spans.length} times (lines ${lineNumbers(stored.units, spans)}). Add the text around the one you mean, or set replace_all.`,
    );
  }
  // A model that spells out a CR means the line ends as it wrote them.
  const isExact = old_string.includes('\r');
  const splices = replaceSpans(stored, spans, new_string, isExact);
  return { bytes: stored.toBytes(splices), stats, count: splices.length };
}

export function editFile(file: string, edit: Edit, mayShow = false): ToolOutput {
  const { bytes, stats, count } = planEdit(file, edit, mayShow);
  saveFile(file, bytes, stats);
  return { text: `Edited ${file}: ${plural(count, 'replacement')}.`, wrote: file };
}
