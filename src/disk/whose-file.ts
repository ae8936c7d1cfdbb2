// Tells what BoldCreate wrote at an output's path from what someone else did, which must never be lost.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf, UsageError } from '../core/errors.ts';
import { discardTarget, isDevice } from './output-file.ts';
import { realPath } from './real-path.ts';

/** How each kind of output starts: as `any` program writes it, and as our `own` does. */
const KINDS = {
  junit: { flag: '--junit', any: /<testsuite|^\W*<\?xml[^>]*>\s*<!--/, own: /<testsuites name="boldcreate"/ },
  sarif: { flag: '--sarif', any: /^\W*\{.*(sarif-|"runs"\s*:)/s, own: /"driver": \{\s*"name": "BoldCreate"/ },
  codeQuality: {
    flag: '--code-quality',
    any: /^\W*\[\s*[{\]]/,
    own: /^\[\]\s*$|^\[\n {2}\{\n {4}"type": "issue",\n {4}"description": .*\n {4}"content": \{\n/,
  },
  // Ours names its objects in full, which `git diff` does not.
  patch: {
    flag: '--patch',
    any: /^(diff -|--- .*\r?\n\+\+\+ |From [0-9a-f]{40})/m,
    own: /^(diff --git .*\n((old|new|deleted) (file )?mode \d+\n)*)+(index [0-9a-f]{40,}\.\.|$)/,
  },
};
const OPENING_BYTES = 8192;

export type OutputKind = keyof typeof KINDS;
type Warn = (text: string) => void;

export const flagOf = (kind: OutputKind): string => KINDS[kind].flag;

/** The start of a regular file. It is empty for anything else, a link too. */
export function readOpening(file: string, bytes: number = OPENING_BYTES): string {
  if (!fs.existsSync(file) || !fs.lstatSync(file).isFile()) return '';
  const opening = Buffer.alloc(bytes);
  const descriptor = fs.openSync(file, 'r');
  try {
    return opening.toString('utf8', 0, fs.readSync(descriptor, opening));
  } finally {
    fs.closeSync(descriptor);
  }
}

const openingOf = (file: string): string => (isDevice(file) || realPath(file) !== file ? '' : readOpening(file));

export const isOwnOutput = (kind: OutputKind, file: string): boolean => KINDS[kind].own.test(openingOf(file) || ' ');

/** An empty file, as a shell's `>` leaves, is nobody's. */
export const isForeign = (kind: OutputKind, file: string): boolean =>
  openingOf(file).trim() !== '' && !isOwnOutput(kind, file);

/** Another program's report may be just what the agent is to read. Any other file there is a slip of the pen. */
export function checkOutputKind(kind: OutputKind, file: string): void {
  if (!isForeign(kind, file) || KINDS[kind].any.test(readOpening(file).replaceAll('\0', ''))) return;
  throw new UsageError(
    `${flagOf(kind)} would replace ${file}, which BoldCreate did not write. Move it, or choose another path.`,
  );
}

/** Removes what an earlier run left at a path, and nothing else. */
export function discardOwnOutput(kind: OutputKind, file: string): void {
  if (!isForeign(kind, file)) discardTarget(file);
}

/** Gives a file another name beside its own: `summary.md` becomes `summary.kept-1.md`. */
export function keepBeside(file: string, flag: string, warn?: Warn): void {
  const { dir, name, ext } = path.parse(file);
  const kept = (number: number): string => path.join(dir, `${name}.kept-${number}${ext}`);
  let number = 1;
  while (fs.lstatSync(kept(number), { throwIfNoEntry: false })) number++;
  try {
    fs.renameSync(file, kept(number));
  } catch (error) {
    // A file that is mounted by itself cannot be renamed.
    if (codeOf(error) !== 'EBUSY') throw error;
    fs.copyFileSync(file, kept(number));
    fs.truncateSync(file);
  }
  warn?.(`${file} was in the way of ${flag}, and is now ${path.basename(kept(number))}.`);
}

/** Call it just before an output is written. */
export function makeWayFor(kind: OutputKind, file: string, warn?: Warn): void {
  if (isForeign(kind, file)) keepBeside(file, flagOf(kind), warn);
}
