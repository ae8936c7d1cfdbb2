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

interface Delivery {
  scratch: string;
  mask: Mask;
  signal: AbortSignal;
  whyWithheld(paths: string[], files: string[]): Promise<string | undefined>;
}

/** Writes the patch to `file`, or gives the reason why it is withheld. */
export async function deliverPatch(
  changes: Changes,
  file: string,
  { scratch, mask, signal, whyWithheld }: Delivery,
): Promise<PatchWritten | string> {
  const draft = path.join(scratch, 'patch');
  const binaries = path.join(scratch, 'binaries');
  await Promise.all([changes.writePatch(draft), changes.writeBinaries(binaries)]);
  const reason = await whyWithheld(changes.paths, [draft, binaries]);
  if (reason) return reason;
  await replaceWithCopy(draft, destination(file), signal);
  return { type: 'patch', file, changed: changes.paths, excerpt: excerptOfPatch(draft, mask) };
}
