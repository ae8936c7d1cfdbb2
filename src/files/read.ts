import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { ToolError } from '../core/errors.ts';
import { RESULT_LIMIT, type ToolOutput } from '../core/tool.ts';
import { readChunks } from '../disk/file-chunks.ts';
import { listFolder } from '../disk/list-folder.ts';
import { head, headEnd } from '../text/cut.ts';
import type { Mask } from '../text/mask.ts';
import { asOnTerminal } from '../text/terminal.ts';
import { formatCount, plural } from '../text/units.ts';
import type { FileToolDeps } from './deps.ts';
import { missing, statRegularFile } from './regular-file.ts';

const USUAL_LINES = 2000;
const PAGE_CHARACTERS = RESULT_LIMIT - 500;
/** A file this short is shown whole. A weak model asks for one line of it, and guesses the rest. */
const SHORT_CHARACTERS = 1000;
const ONLY_NAMES = '[These are only names. To do the job, call Grep, Bash, or Read with a file.]';
const LINE_FEED = 10;
/** A command's log, which is shown without its codes as the command's result was. Any other file may yet be edited. */
const COMMAND_LOG = /[\\/]tasks[\\/](task|check)-\d+\.log$/;

/** The file as UTF-8, less its BOM. Only UTF-16 is decoded here, so that lines which are skipped make no garbage. */
async function* readUtf8(file: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  let utf16: InstanceType<typeof TextDecoder> | undefined;
  let isFirst = true;
  for await (const chunk of readChunks(file, signal)) {
    const encoding = isFirst ? getBOMEncoding(chunk) : null;
    if (encoding?.startsWith('utf-16')) utf16 = new TextDecoder(encoding);
    const bytes = utf16 ? Buffer.from(utf16.decode(chunk, { stream: true })) : chunk.subarray(encoding ? 3 : 0);
    if (isFirst && bytes.subarray(0, 8000).includes(0)) {
      throw new ToolError(`${file} is a binary file. Inspect it with a command such as file or od.`);
    }
    isFirst = false;
    yield bytes;
  }
}

/** At least `size` code units from the start of line `first`, or all that is left, and how many lines came before. */
async function readFromLine(
  chunks: AsyncIterable<Buffer>,
  first: number,
  size: number,
): Promise<{ text: string; linesBefore: number }> {
  const decoder = new StringDecoder();
  let skipped = 0;
  let isLineOpen = false;
  let text = '';
  for await (const chunk of chunks) {
    let at = 0;
    while (skipped < first - 1 && at < chunk.length) {
      const end = chunk.indexOf(LINE_FEED, at);
      isLineOpen = end === -1;
      if (!isLineOpen) skipped++;
      at = isLineOpen ? chunk.length : end + 1;
    }
    text += decoder.write(chunk.subarray(at));
    if (text.length > size) break;
  }
  return { text: text + decoder.end(), linesBefore: skipped + Number(isLineOpen) };
}

function formatPage(file: string, text: string, first: number, limit: number, mask: Mask): ToolOutput {
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/, limit + 1);
  const shown: string[] = [];
  let room = PAGE_CHARACTERS;
  for (const line of lines.slice(0, limit)) {
    const number = first + shown.length;
    const end = headEnd(line, PAGE_CHARACTERS);
    const masked = mask.hide(line, 0, end).replaceAll('\0', '\ufffd');
    const numbered = `${number}\t${COMMAND_LOG.test(file) ? asOnTerminal(masked) : masked}`;
    room -= Math.max(numbered.length, line.length) + 1;
    if (room >= 0) shown.push(numbered);
    else if (shown.length > 0) break;
    else {
      const rest = `sed -n ${number}p FILE | cut -c ${PAGE_CHARACTERS - 100}-${2 * PAGE_CHARACTERS - 100}`;
      const note = `[Line ${number} is cut. For more of it, run: ${rest}. For later lines, use offset ${number + 1}.]`;
      return { text: `${head(numbered, PAGE_CHARACTERS)}\n${note}` };
    }
  }
  const to = shown.length < lines.length ? first + shown.length - 1 : null;
  if (to !== null) shown.push(`[The file goes on: use offset ${to + 1}.]`);
  return { text: shown.join('\n'), read: { file, from: first, to } };
}

function formatFolder(names: string[], first: number, limit: number): ToolOutput {
  if (names.length === 0) return { text: '[The folder is empty.]' };
  let room = PAGE_CHARACTERS;
  const shown = names.slice(first - 1, first - 1 + limit).filter((name) => {
    room -= name.length + 1;
    return room >= 0;
  });
  const next = first + shown.length;
  const rest = next <= names.length ? [`[The list goes on: use offset ${next}.]`] : [];
  return {
    text: [`[A folder with ${plural(names.length, 'name')}:]`, ...shown, ...rest, ONLY_NAMES].join('\n'),
    listed_folder: true,
  };
}

export async function readFile(
  file: string,
  range: { offset?: number; limit?: number },
  { mask, takesImages, mayRead }: Pick<FileToolDeps, 'mask' | 'takesImages' | 'mayRead'>,
  signal: AbortSignal,
): Promise<ToolOutput> {
  const { offset = 1, limit = USUAL_LINES } = range;
  if (offset < 0 || limit < 1) throw new ToolError('offset and limit count lines, from 1.');
  const first = Math.max(1, offset);
  if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory())
    return formatFolder(listFolder(file, mayRead), first, limit);
  const stats = statRegularFile(file);
  if (!stats) throw missing(file);
  if (/\.(png|jpe?g|gif|webp)$/i.test(file)) {
    if (!takesImages) throw new ToolError(`${file} is an image, and this model cannot view images.`);
    return (await import('./image.ts')).readImage(file, stats.size);
  }
  // More than a page can hold, so that the line which the reading cut short is never taken for a whole one.
  const size = 2 * PAGE_CHARACTERS + mask.reach;
  const { text, linesBefore } = await readFromLine(readUtf8(file, signal), first, size);
  const lines = first === 1 && text.length <= SHORT_CHARACTERS ? USUAL_LINES : Math.min(limit, PAGE_CHARACTERS);
  if (text) return formatPage(file, text, first, lines, mask);
  if (linesBefore === 0) return { text: '[The file is empty.]' };
  throw new ToolError(`There is no line ${formatCount(first)}: the file has ${plural(linesBefore, 'line')}.`);
}
