// Files that the runner writes for the user: reports, exports and patches.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../core/errors.ts';
import { defuse } from '../text/defuse.ts';
import { realPath } from './real-path.ts';
import { replaceFile } from './replace-file.ts';

const OWN_STREAM = /^\/(?:dev\/std(out|err)|(?:dev|proc\/self)\/fd\/([12]))$/;
/** A file may be writable where it cannot be replaced: mounted by itself, or in a folder that is not ours. */
const IRREPLACEABLE = ['EACCES', 'EPERM', 'EBUSY', 'EROFS'];

/** Stdout or stderr, if `file` names one. Opening it anew would fail on a socket and truncate a file. */
export function ownStream(file: string): NodeJS.WriteStream | undefined {
  const [, name, number] = OWN_STREAM.exec(file) ?? [];
  if (!name && !number) return undefined;
  return name === 'out' || number === '1' ? process.stdout : process.stderr;
}

export function isDevice(file: string): boolean {
  if (ownStream(file) || /^\/(dev|proc\/self)\/fd\//.test(file)) return true;
  const stats = fs.existsSync(file) ? fs.statSync(file) : undefined;
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** Where a path leads before the agent can touch it. The functions below take only paths that were pinned. */
export const pin = (file: string): string => (isDevice(file) ? file : realPath(file));

/** A target is written outside any sandbox, so this throws if a link has been put in its way. */
export function destination(file: string): string {
  const real = realPath(file);
  if (real !== file) throw new Error(`it became a link to ${real} during the run`);
  return real;
}

/** If this fails, the old file goes too: it would tell of another ending. */
export async function replaceText(file: string, text: string): Promise<void> {
  try {
    replaceFile(file, text);
  } catch (error) {
    if (!fs.lstatSync(file, { throwIfNoEntry: false })?.isFile()) throw error;
    if (IRREPLACEABLE.includes(codeOf(error) ?? '')) return fs.writeFileSync(file, text);
    discard(file);
    throw error;
  }
}

function discard(file: string): void {
  try {
    fs.unlinkSync(file);
  } catch (error) {
    if (IRREPLACEABLE.includes(codeOf(error) ?? '')) fs.truncateSync(file);
    else if (codeOf(error) !== 'ENOENT') throw error;
  }
}

/** Writes to a path that the user gave, which may be a device or a pipe. */
export async function writeTarget(file: string, text: string): Promise<void> {
  if (!isDevice(file)) return replaceText(destination(file), text);
  const stream = ownStream(file);
  if (stream) return void stream.write(defuse(text));
  // Opened like this, a pipe that nobody reads is an error and not an endless wait.
  const probe = fs.openSync(file, fs.constants.O_WRONLY | fs.constants.O_NONBLOCK);
  await fs.promises.appendFile(file, text).finally(() => fs.closeSync(probe));
}

/** Removes what is at a path that the user gave. A link made during the run is not followed. */
export function discardTarget(file: string): void {
  const isRedirected = realPath(path.dirname(file)) !== path.dirname(file);
  if (!isRedirected && !isDevice(file)) discard(file);
}
