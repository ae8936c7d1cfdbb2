// The index has a file as its clean filter left it. The shadow runs no filter, so to its git such a file differs as soon
// as its times do. Paths are byte strings.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { hashFile } from '../disk/file-chunks.ts';
import { lstatIn, onDisk, type Scan } from './scan.ts';
import type { Shadow } from './shadow.ts';

export interface Filtered {
  hasLfs: boolean;
  hashes: [file: string, hash: string][];
}

const DEBUG_RECORD = /([^\0]+)\0 {2}ctime: .*\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+).*\n/g;

/** The ID of the pointer that Git LFS stores for a content, by the same hash function as `like`. */
function lfsPointerId(sha256: string, size: number | undefined, like: string): string {
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${sha256}\nsize ${size}\n`;
  return createHash(like.length === 40 ? 'sha1' : 'sha256')
    .update(`blob ${pointer.length}\0${pointer}`)
    .digest('hex');
}

/** The files behind `filters` that still have the size and time which the index noted, each with its hash. */
async function hashUnedited(shadow: Shadow, filters: string[], signal?: AbortSignal): Promise<Map<string, string>> {
  const hashes = new Map<string, string>();
  if (filters.length === 0) return hashes;
  const pathspecs = filters.map((name) => `:(attr:filter=${name})`);
  const listing = await shadow.git(['ls-files', '--debug', '-z', '--', ...pathspecs], { signal });
  for (const [, file = '', seconds, nanoseconds = '', size] of listing.matchAll(DEBUG_RECORD)) {
    if (!lstatIn(shadow.root, file)?.isFile()) continue;
    const place = onDisk(shadow.root, file);
    const now = fs.lstatSync(place, { bigint: true });
    const isAsNoted = `${now.size} ${now.mtimeNs}` === `${size} ${seconds}${nanoseconds.padStart(9, '0')}`;
    if (isAsNoted) hashes.set(file, await hashFile(place, signal));
  }
  return hashes;
}

/** LFS files are large and their pointers hold their hashes, so only the files of other filters are read at the start. */
export async function hashFiltered(shadow: Shadow, signal?: AbortSignal): Promise<Filtered> {
  const others = shadow.filters.filter((name) => name !== 'lfs');
  return { hasLfs: others.length < shadow.filters.length, hashes: [...(await hashUnedited(shadow, others, signal))] };
}

/** Takes the files that only seem edited out of a scan's `touched`. */
export async function dropUnedited(
  shadow: Shadow,
  filtered: Filtered,
  scan: Scan,
  signal?: AbortSignal,
): Promise<void> {
  const hashes = new Map(filtered.hashes);
  for (const [file, id] of scan.edited) {
    const stats = filtered.hasLfs || hashes.has(file) ? lstatIn(shadow.root, file) : undefined;
    if (!stats?.isFile()) continue;
    const hash = await hashFile(onDisk(shadow.root, file), signal);
    if (hash === hashes.get(file) || lfsPointerId(hash, stats.size, id) === id) scan.touched.delete(file);
  }
}
