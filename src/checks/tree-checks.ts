// --protect, --patch and the guards of --verify, which all compare the working tree with its start.

import path from 'node:path';
import type { RunContext } from '../agent/capability.ts';
import { endingOf, isDiskFull, messageOf } from '../core/errors.ts';
import type { Checked } from '../core/events.ts';
import { startStopwatch } from '../core/time.ts';
import { discardTarget } from '../disk/output-file.ts';
import { makeWayFor } from '../disk/whose-file.ts';
import { findEncrypted } from '../git/encrypted-files.ts';
import type { Shadow } from '../git/shadow.ts';
import type { Changes } from '../git/snapshot.ts';
import type { Settings } from '../settings/settings.ts';
import type { Changed } from './guards/guards.ts';
import { keepPatch } from './keep-patch.ts';
import { deliverPatch, excerptOfPatch } from './patch.ts';
import { whyWithheld } from './patch-secrets.ts';
import { nameSome, noteTreeStart } from './tree-start.ts';

const PROTECT = 'protected paths';
const GUARDS = 'guarded checks';
const PATCH = 'patch';
const FAILED_JOBS = {
  [PROTECT]: 'The protected paths could not be checked',
  [GUARDS]: 'The files that define the checks could not be read',
  [PATCH]: 'The patch could not be written',
};

export interface TreeChecks {
  /** What the agent is told of protected paths and guards. */
  briefing: string[];
  isProtected(realPath: string): boolean;
  /** Notes the guards as the commands of --verify will find them, since a changed script may put itself back. */
  beforeVerify(): Promise<void>;
  /** Looks at the protected paths and the guards, and gives the checks that failed. */
  findFailures(): Promise<Checked[]>;
  /** The start of the patch so far. Undefined where git cannot give one, or where it would show an encrypted or denied file. */
  readDiff(): Promise<string | undefined>;
  finish(hardDeadline?: AbortSignal): Promise<void>;
}

export async function openTreeChecks(settings: Settings, deps: RunContext): Promise<TreeChecks> {
  const { cwd, patch } = settings;
  const { emit, mask } = deps;
  const { paths, snapshot, store, findBreaches, guards, briefing, commit } = await noteTreeStart(settings, deps);
  let changedBeforeVerify: Changed[] = [];

  const record = (name: string, elapsed: () => number, reason?: string, output = ''): Checked =>
    emit({ type: 'check', name, passed: !reason, reason, output, duration_ms: elapsed() });

  /** A check that could not be made has not passed. */
  const recordError = (
    name: keyof typeof FAILED_JOBS,
    elapsed: () => number,
    error: unknown,
    signal: AbortSignal,
  ): Checked | undefined => {
    const job = FAILED_JOBS[name];
    if (signal.aborted) emit({ type: 'fault', status: 'incomplete', reason: `${job} in the time that was left.` });
    else if (isDiskFull(error)) emit({ type: 'fault', ...endingOf(error) });
    else return record(name, elapsed, `${job}: ${messageOf(error)}`);
    return undefined;
  };

  async function judgeProtected(
    changes: Promise<Changes> | undefined,
    signal: AbortSignal,
  ): Promise<Checked | undefined> {
    if (!findBreaches) return undefined;
    const elapsed = startStopwatch();
    try {
      const files = (await findBreaches(await changes, signal)).map((file) => path.relative(cwd, file));
      const last = deps.run.checks.get(PROTECT);
      // The paths are looked at after each round of --verify and again at the end. A second pass is no news.
      if (files.length === 0) return last?.passed ? last : record(PROTECT, elapsed);
      const reason = `The run changed protected paths: ${nameSome(files)}; undo that, or narrow --protect.`;
      return record(PROTECT, elapsed, reason, files.join('\n'));
    } catch (error) {
      if (signal === deps.signal) signal.throwIfAborted();
      return recordError(PROTECT, elapsed, error, signal);
    }
  }

  async function judgeGuards(changes: Promise<Changes> | undefined, signal: AbortSignal): Promise<Checked | undefined> {
    const elapsed = startStopwatch();
    try {
      const changed = [...changedBeforeVerify, ...((await guards?.findChanged(await changes, signal)) ?? [])];
      // Guards that hold are no check of the work, so a pass is recorded only to clear a failure.
      if (!changed[0]) return deps.run.checks.get(GUARDS)?.passed === false ? record(GUARDS, elapsed) : undefined;
      const names = [...new Set(changed.map(({ name }) => name))];
      const reason = `The run changed what defines a check: ${nameSome(names)}; undo that, or release the file with --protect '!${changed[0].file}'.`;
      return record(GUARDS, elapsed, reason, names.join('\n'));
    } catch (error) {
      if (signal === deps.signal) signal.throwIfAborted();
      return recordError(GUARDS, elapsed, error, signal);
    }
  }

  async function writePatch(
    file: string,
    changes: Promise<Changes>,
    shadow: Shadow,
    signal: AbortSignal,
  ): Promise<void> {
    const elapsed = startStopwatch();
    try {
      // The tree is read first, since a file that makes way is no part of the work.
      await changes.catch(() => {});
      makeWayFor('patch', file, (text) => emit({ type: 'note', level: 'warning', text }));
      discardTarget(file);
      await deps.refreshSecrets();
      const written = await deliverPatch(await changes, file, {
        ...{ scratch: store, mask, signal },
        whyWithheld: (paths, files) => whyWithheld(paths, files, { shadow, mask, signal }),
      });
      if (typeof written === 'string') record(PATCH, elapsed, written);
      else emit({ ...written, commit, sha256: await keepPatch(file, deps.workspace, signal) });
    } catch (error) {
      recordError(PATCH, elapsed, error, signal);
    }
  }

  async function readDiff(): Promise<string | undefined> {
    const file = path.join(store, 'patch');
    if (!snapshot) return undefined;
    const changes = await snapshot.changes(deps.signal);
    if (!changes.paths.every((name) => deps.mayRead(path.join(snapshot.shadow.root, name)))) return undefined;
    if ((await findEncrypted(snapshot.shadow, changes.paths, deps.signal)).length > 0) return undefined;
    await changes.writePatch(file);
    return excerptOfPatch(file, mask);
  }

  return {
    readDiff: () => readDiff().catch(() => undefined),
    briefing,
    isProtected: paths.covers,
    async beforeVerify(): Promise<void> {
      try {
        const changes = findBreaches && (await snapshot?.changes(deps.signal));
        changedBeforeVerify = (await guards?.findChanged(changes, deps.signal)) ?? [];
      } catch {
        // A tree that cannot be read fails the look after the commands.
        deps.signal.throwIfAborted();
        changedBeforeVerify = [];
      }
    },
    async findFailures(): Promise<Checked[]> {
      const changes = findBreaches && snapshot?.changes(deps.signal);
      const checks = [await judgeProtected(changes, deps.signal), await judgeGuards(changes, deps.signal)];
      return checks.flatMap((check) => (check?.passed === false ? check : []));
    },
    async finish(signal = new AbortController().signal): Promise<void> {
      try {
        // The judge of --expect has a snapshot too, which nothing here would wait for.
        const changes = patch || findBreaches ? snapshot?.changes(signal) : undefined;
        await judgeProtected(changes, signal);
        if (patch && snapshot && changes) await writePatch(patch, changes, snapshot.shadow, signal);
        await judgeGuards(findBreaches && changes, signal);
      } finally {
        snapshot?.remove();
      }
    },
  };
}
