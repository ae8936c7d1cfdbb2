import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import tty from 'node:tty';
import { codeOf, messageOf, UsageError } from '../core/errors.ts';
import { decodeText } from '../text/decode.ts';

const LARGEST_FILE_MB = 16;

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of that path is a file, not a folder',
  EEXIST: 'a part of that path is a file, not a folder',
  EROFS: 'the file system is read-only',
};

export type Warn = (text: string) => void;

export const describeGuess = (source: string): string =>
  `${source} is not all UTF-8, so the rest was read as Windows-1252. If that is wrong, save it as UTF-8.`;

export function describeFileError(error: unknown): string {
  return CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
}

/**
 * The bytes of a file, which may be a pipe or a terminal. Those are not left to a file stream: it would wait for their
 * writer on a thread, and while a thread waits the process cannot exit.
 */
export async function* streamUserFile(file: string, label: string): AsyncGenerator<Buffer> {
  try {
    const fd = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    if (fs.fstatSync(fd).isFIFO()) yield* new net.Socket({ fd, writable: false });
    else yield* tty.isatty(fd) ? new tty.ReadStream(fd) : fs.createReadStream(file, { fd });
  } catch (error) {
    throw new UsageError(`Cannot read ${label} ${file}: ${describeFileError(error)}.`);
  }
}

/** A text file that the user named, with LF line ends. `label` is the flag or role that messages give it. */
export async function readUserFile(file: string, label: string, warn?: Warn): Promise<string> {
  const chunks: Buffer[] = [];
  let bytesLeft = LARGEST_FILE_MB * 2 ** 20;
  for await (const chunk of streamUserFile(file, label)) {
    bytesLeft -= chunk.length;
    if (bytesLeft < 0) throw new UsageError(`${label} ${file} is over the limit of ${LARGEST_FILE_MB} MB.`);
    chunks.push(chunk);
  }
  return decodeUserText(Buffer.concat(chunks), `${label} ${file}`, warn);
}

/**
 * The text of a user's file, with LF line ends. `source` names it in messages. Pass `warn` wherever you can: without it
 * a guess at the encoding could not be told, so a file that needs one is refused.
 */
export async function decodeUserText(bytes: Buffer, source: string, warn?: Warn): Promise<string> {
  let isGuess = false;
  const decoded = await decodeText(bytes, () => {
    isGuess = true;
  });
  const text = decoded.replace(/\r\n?/g, '\n');
  const damage = isGuess && !warn ? text.search(/[^\p{ASCII}]/u) : text.indexOf('\0');
  if (damage !== -1) {
    const hint = text[damage] === '\0' ? 'take out its NUL bytes, or ' : '';
    throw new UsageError(`${source} is not UTF-8 text (line ${lineAt(text, damage)}); ${hint}save it as UTF-8.`);
  }
  if (isGuess) warn?.(describeGuess(source));
  return text;
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** JSON as people write it, with comments and trailing commas. `source` names it in messages. */
export async function parseUserJson(text: string, source: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (!errors[0]) return value;
  const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
  throw new UsageError(
    `${source} is not valid JSON: ${problem.toLowerCase()} on line ${lineAt(text, errors[0].offset)}.`,
  );
}

/** Makes sure, before any work is done, that `file` can be written later. It creates the folder but not the file. */
export function checkWritable(file: string, label: string): void {
  try {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw Object.assign(new Error(), { code: 'EISDIR' });
    if (stats) fs.accessSync(file, fs.constants.W_OK);
    else {
      fs.writeFileSync(file, '');
      fs.rmSync(fs.realpathSync(file));
    }
  } catch (error) {
    throw new UsageError(`Cannot write ${label} ${file}: ${describeFileError(error)}. Choose another path.`);
  }
}
