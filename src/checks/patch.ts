import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { PatchWritten } from '../core/events.ts';
import { destination, isDevice } from '../disk/output-file.ts';
import { removeStaleDrafts, replaceWithCopy } from '../disk/replace-file.ts';
import { checkOutputKind } from '../disk/whose-file.ts';
import type { Changes } from '../git/snapshot.ts';
import { checkWritable } from '../settings/user-files.ts';
import { readExcerpt } from '../text/excerpt.ts';
import type { Mask } from '../text/mask.ts';

const EXCERPT_CHARACTERS = 30_000;

export function checkPatchFile(file: string): void {
  if (isDevice(file)) throw new UsageError(`--patch needs a regular file, which ${file} is not. Choose another path.`);
  checkWritable(file, '--patch');
  checkOutputKind('patch', file);
  removeStaleDrafts(path.dirname(file));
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
  await replaceWithCopy(draft, destination(file), signal);
  return { type: 'patch', file, changed: changes.paths, excerpt: excerptOfPatch(draft, mask) };
}
