import type { Cleanup } from '../core/cleanup.ts';
import type { Note } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import type { Spawn } from '../core/spawn.ts';

export type Noter = (level: Note['level'], text: string) => void;

/** What a model needs of the session around it. */
export interface ModelDeps {
  note: Noter;
  spawn: Spawn;
  /** Takes the connections to close. A process that is about to exit may do without. */
  cleanup?: Cleanup;
  /** The live fold of this run's events, by which a replay finds its tasks and folders. */
  run: Run;
}
