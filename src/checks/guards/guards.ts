// A check that passes because the run changed the check has not passed.
import path from 'node:path';
import type { Changes } from '../../git/snapshot.ts';
import type { Settings } from '../../settings/settings.ts';
import type { WatchedTree } from '../protect.ts';
import type { ProtectedPaths } from '../protected-paths.ts';
import { describePart, type Guard, PartReader } from './parts.ts';
import { findSetupParts } from './setup-files.ts';
import { traceCommand } from './trace.ts';

export interface Changed {
  name: string;
  file: string;
}

export interface Guards {
  /** What defines the commands, in words for the agent. */
  names: string[];
  /** The guarded parts that differ from the start, each with its file from the working folder. */
  findChanged(changes: Changes | undefined, signal: AbortSignal): Promise<Changed[]>;
}

export async function watchGuards(settings: Settings, paths: ProtectedPaths, tree: WatchedTree): Promise<Guards> {
  const { cwd, startingState } = tree;
  const traced: Guard[] = [];
  for (const command of new Set(settings.verify)) {
    traced.push(
      ...(await startingState.recall(`--verify ${tree.hide(command)}`, () => traceCommand(command, settings))),
    );
  }
  const guardsSetup = paths.rules.length > 0;
  const readSetup = async (): Promise<Guard[]> => {
    const reader = new PartReader();
    return (await findSetupParts(tree, tree.snapshot?.ignored, tree.signal)).map((part) => ({
      ...part,
      hash: reader.hash(part),
    }));
  };
  const setup = guardsSetup ? await startingState.recall("the test runners' set-up files", readSetup) : [];
  const known = new Set(setup.map(({ file }) => file));
  const isHeld = ({ file }: Guard): boolean => !paths.releases(file);
  const named = traced.filter((guard) => guard.hash && isHeld(guard)).map((guard) => describePart(guard, cwd));

  return {
    names: [...new Set(named)],
    async findChanged(changes: Changes | undefined, signal: AbortSignal): Promise<Changed[]> {
      const ignored = changes && [...changes.ignored, ...(tree.snapshot?.ignored ?? [])];
      const added = (guardsSetup ? await findSetupParts(tree, ignored, signal) : []).filter(
        ({ file }) => !known.has(file),
      );
      const reader = new PartReader();
      const guards: Guard[] = [...traced, ...setup, ...added];
      const changed = guards.filter((guard) => isHeld(guard) && reader.hash(guard) !== guard.hash);
      const files = new Map(changed.map((guard) => [describePart(guard, cwd), path.relative(cwd, guard.file)]));
      return [...files].map(([name, file]) => ({ name, file }));
    },
  };
}
