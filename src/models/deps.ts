import type { Cleanup } from '../core/cleanup.ts';
import type { Note } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import type { Spawn } from '../core/spawn.ts';
import type { Mask } from '../text/mask.ts';
import type { Authorize } from './credentials/credentials.ts';
import type { MethodName } from './credentials/methods.ts';

export type Noter = (level: Note['level'], text: string) => void;

/** What a model needs of the session around it. */
export interface ModelDeps {
  note: Noter;
  spawn: Spawn;
  /** Takes the connections to close. A process that is about to exit may do without. */
  cleanup?: Cleanup;
  /** Learns the credentials that are obtained in mid-run. */
  mask?: Mask;
  /** Lets a run's models share their credentials, since an identity token may work only once. */
  credentials?: Map<MethodName, Promise<Authorize>>;
  /** The live fold of this run's events, by which a replay finds its tasks and folders. */
  run: Run;
}
