// A process leaves its group with setsid and its environment with `env -i`, but it keeps its resource limits. Linux
// no longer enforces the limit on file locks, so its value can serve as a tag that every descendant inherits.
// A tag is a range, soft limit to hard, so that a run inside a task can take a part of it and still be found.

import fs from 'node:fs';
import type { Release } from '../core/cleanup.ts';
import { codeOf } from '../core/errors.ts';
import { holdName } from '../core/hold-name.ts';

export interface TagRange {
  first: bigint;
  last: bigint;
}

export interface TaggedProcess {
  pid: number;
  tag: bigint;
}

/** Far above any limit that an administrator would set. */
const OUTERMOST: TagRange = { first: 2n ** 62n, last: 2n ** 63n - 1n };
const LOCKS_LINE = /^Max file locks\s+(\S+)\s+(\S+)/m;
const MOST_SCAN_ROUNDS = 8;
const MOST_CLAIM_TRIES = 32;

const procBuffer = Buffer.allocUnsafe(4096);

/** Empty where the process is gone. */
function readProc(pid: number | 'self', file: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(`/proc/${pid}/${file}`, 'r');
    return procBuffer.toString('latin1', 0, fs.readSync(descriptor, procBuffer));
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function readTag(pid: number): bigint | undefined {
  const hard = LOCKS_LINE.exec(readProc(pid, 'limits'))?.[2];
  return hard && hard !== 'unlimited' ? BigInt(hard) : undefined;
}

/** The process group of a live process. A zombie has none, unless other threads of it still run. */
export function readGroup(pid: number): number | undefined {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, , group] = fields;
  const threads = Number(fields[17]);
  return group === undefined || (state === 'Z' && threads <= 1) ? undefined : Number(group);
}

export function holds({ first, last }: TagRange, tag: bigint | undefined): boolean {
  return tag !== undefined && tag >= first && tag <= last;
}

/** Every process with a tag. A daemon may fork and exit during a round, so rounds go on until one meets nobody new. */
export function scanTags(): TaggedProcess[] {
  const seen = new Set<number>();
  const tagged: TaggedProcess[] = [];
  for (let round = 0; round < MOST_SCAN_ROUNDS; round++) {
    const unseen = fs
      .readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && !seen.has(pid));
    if (unseen.length === 0) break;
    for (const pid of unseen) {
      seen.add(pid);
      const tag = readTag(pid);
      if (tag !== undefined) tagged.push({ pid, tag });
    }
  }
  return tagged;
}

function bitsOf({ first, last }: TagRange): number {
  return (last - first + 1n).toString(2).length - 1;
}

function partOf(range: TagRange, partBits: number, index: number): TagRange {
  const size = 2n ** BigInt(bitsOf(range) - partBits);
  const first = range.first + size * BigInt(index % 2 ** partBits);
  return { first, last: first + size - 1n };
}

/** What this process may hand out. Its own hard limit is left out, since that is the tag of the task that it is in. */
function availableRange(): TagRange | undefined {
  // The pids in a /proc of another namespace are not ours to signal.
  if (Number.parseInt(readProc('self', 'stat'), 10) !== process.pid) return undefined;
  const [, soft, hard] = LOCKS_LINE.exec(readProc('self', 'limits')) ?? [];
  if (hard === 'unlimited') return OUTERMOST;
  if (!soft || !hard || BigInt(soft) < OUTERMOST.first) return undefined;
  const range = { first: BigInt(soft), last: BigInt(hard) - 1n };
  return bitsOf(range) >= 8 ? range : undefined;
}

export interface ClaimedRange extends TagRange {
  release: Release;
}

/** Runs that start at the same moment, as in one process or one task, cannot see each other's tags yet. */
function reserve({ first }: TagRange): Promise<Release | undefined> {
  return holdName(`tags-${first}`).catch((error) => (codeOf(error) === 'EADDRINUSE' ? undefined : (): void => {}));
}

/** A range for a run that no live process is in. There is none without Linux's /proc, or under a set limit on locks. */
export async function claimRange(): Promise<ClaimedRange | undefined> {
  const available = availableRange();
  if (!available) return undefined;
  const taken = scanTags();
  for (let tries = 0; tries < MOST_CLAIM_TRIES; tries++) {
    // A reservation holds within one network namespace. Beyond that, pid and chance part the runs.
    const index = Math.floor(Math.random() * 2 ** 20) * 1024 + ((process.pid + tries * 97) % 1024);
    const range = partOf(available, Math.ceil(bitsOf(available) * 0.4), index);
    if (taken.some(({ tag }) => holds(range, tag))) continue;
    const release = await reserve(range);
    if (release) return { ...range, release };
  }
  return undefined;
}

/** How many tasks a run's range has room for at once. */
export function slotCount(run: TagRange): number {
  return 2 ** Math.min(10, Math.ceil(bitsOf(run) * 0.4));
}

export function slotRange(run: TagRange, slot: number): TagRange {
  return partOf(run, Math.log2(slotCount(run)), slot);
}

/** The shell line that tags a shell. The flag is -x in bash and BusyBox, and -w in dash. */
export function tagCommand({ first, last }: TagRange): string {
  const set = (flag: string): string => `ulimit -S ${flag} ${first} && ulimit -H ${flag} ${last}`;
  return `{ ${set('-x')} || { ${set('-w')}; }; } 2>/dev/null`;
}
