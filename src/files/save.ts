import fs from 'node:fs';
import { codeOf } from '../core/errors.ts';
import { realPath } from '../disk/real-path.ts';
import { replaceFile } from '../disk/replace-file.ts';

/** The file grows first, so that a full disk leaves the old content whole. */
function overwrite(file: string, bytes: Buffer, { size: oldSize, mode }: fs.Stats): void {
  try {
    fs.appendFileSync(file, bytes.subarray(oldSize));
  } catch (error) {
    fs.truncateSync(file, oldSize);
    throw error;
  }
  fs.writeFileSync(file, bytes.subarray(0, oldSize), { flag: 'r+' });
  fs.truncateSync(file, bytes.length);
  // A write clears the set-ID bits.
  if (fs.statSync(file).mode !== mode) fs.chmodSync(file, mode);
}

/**
 * Saves by a rename, so that no reader sees half a file. Where a rename would part hard links or change the owner, or
 * cannot be done, it writes in place. It is synchronous, so neither another agent nor a signal comes between.
 */
export function saveFile(file: string, bytes: Buffer, old: fs.Stats | undefined): void {
  const target = realPath(file);
  if (old) fs.accessSync(target, fs.constants.W_OK);
  try {
    if (old && old.nlink > 1) overwrite(target, bytes, old);
    else replaceFile(target, bytes, old);
  } catch (error) {
    if (!old || !['EACCES', 'EPERM', 'EBUSY', 'EXDEV', 'EINVAL', 'EROFS'].includes(codeOf(error) ?? '')) throw error;
    overwrite(target, bytes, old);
  }
}
