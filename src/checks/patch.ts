import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError } from '../core/errors.ts';
import type { PatchWritten } from '../core/events.ts';
import { destination, discardTarget, isDevice } from '../disk/output-file.ts';
import type { Changes } from '../git/snapshot.ts';
import { checkWritable } from '../settings/user-files.ts';
import { readExcerpt } from '../text/excerpt.ts';
import type { Mask } from '../text/mask.ts';

const EXCERPT_CHARACTERS = 30_000;

/** Checks the path of --patch, and removes what is there: a later step must not take an earlier patch for this one. */
export function preparePatchFile(file: string): void {
  if (isDevice(file)) throw new UsageError(`--patch needs a regular file, which ${file} is not. Choose another path.`);
  checkWritable(file, '--patch');
  discardTarget(file);
}

export function excerptOfPatch(file: string, mask: Mask): string {
  return readExcerpt(file, { whole: EXCERPT_CHARACTERS, head: EXCERPT_CHARACTERS, tail: 0 }, mask).text;
}

async function holdsSecret(file: string, mask: Mask, signal: AbortSignal): Promise<boolean> {
  if (mask.reach === 0) return false;
  let overlap = '';
  for await (const chunk of fs.createReadStream(file, { encoding: 'utf8', signal })) {
    // Without its NULs, text in UTF-16 reads like any other.
    const text: string = overlap + chunk.replaceAll('\0', '');
    if (mask.hide(text) !== text) return true;
    overlap = text.slice(-mask.reach);
  }
  return false;
}

/** Writes the patch to `file` unless it holds a secret: a masked patch would not apply, or would damage a file. */
export async function deliverPatch(
  changes: Changes,
  file: string,
  { scratch, mask, signal }: { scratch: string; mask: Mask; signal: AbortSignal },
): Promise<PatchWritten | undefined> {
  const draft = path.join(scratch, 'patch');
  const binaries = path.join(scratch, 'binaries');
  await Promise.all([changes.writePatch(draft), mask.reach > 0 && changes.writeBinaries(binaries)]);
  if ((await holdsSecret(draft, mask, signal)) || (await holdsSecret(binaries, mask, signal))) return undefined;
  const target = destination(file);
  fs.mkdirSync(path.dirname(target), { recursive: true });
  await pipeline(fs.createReadStream(draft), fs.createWriteStream(target), { signal });
  return { type: 'patch', file, changed: changes.paths, excerpt: excerptOfPatch(draft, mask) };
}
