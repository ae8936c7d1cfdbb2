// A filter such as git-crypt's keeps a file in clear in the working tree, and encrypted in the repository.

import path from 'node:path';
import { readSmallFile } from '../disk/checkout.ts';
import { fromByteString, joinRecords, splitRecords, toByteString } from './git.ts';
import type { Shadow } from './shadow.ts';

const ENCRYPTS = /crypt|sops|secret|vault|gpg|pgp|cipher|seal|strongbox|(^|\W)age/i;
const KEEPS_CLEAR = /^(lfs|nbstripout|unspecified|unset|set)$/;

/** Whether most of a file's lines are missing from its stored form. That is all there is to know of an unknown filter. */
async function isStoredOtherwise(shadow: Shadow, file: string, signal: AbortSignal): Promise<boolean> {
  const content = readSmallFile(path.join(shadow.root, file))?.toString('latin1');
  if (content === undefined) return true;
  const input = toByteString(`HEAD:${file}\n`);
  const stored = new Set((await shadow.git(['cat-file', '--batch'], { input, signal })).split(/\s*\n\s*/));
  const lines = content.split('\n').flatMap((line) => line.trim() || []);
  return lines.filter((line) => stored.has(line)).length * 2 < lines.length;
}

/** Those of `files` that git stores encrypted, by the attributes of the snapshot or of the tree as it is now. */
export async function findEncrypted(shadow: Shadow, files: string[], signal: AbortSignal): Promise<string[]> {
  if (files.length === 0) return [];
  const input = joinRecords(files.map(toByteString));
  const ask = (...flags: string[]): Promise<string> =>
    shadow.git(['check-attr', ...flags, '--stdin', '-z', 'filter'], { input, signal });
  // Three records for each file: its path, the attribute and the value.
  const records = splitRecords((await Promise.all([ask('--cached'), ask()])).join(''));
  const filters = new Map<string, string>();
  for (let at = 0; at < records.length; at += 3) {
    const [file = '', , filter = ''] = records.slice(at, at + 3);
    if (!KEEPS_CLEAR.test(filter) && !filters.has(file)) filters.set(file, filter);
  }
  const encrypted: string[] = [];
  for (const [name, filter] of filters) {
    const file = fromByteString(name);
    const isUnknown = shadow.filters.includes(filter) && !ENCRYPTS.test(filter);
    if (isUnknown ? await isStoredOtherwise(shadow, file, signal) : ENCRYPTS.test(filter)) encrypted.push(file);
  }
  return encrypted;
}
