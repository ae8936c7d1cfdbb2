import type { Spawn } from '../core/spawn.ts';
import type { Environment } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';

export interface FileToolDeps {
  cwd: string;
  mask: Mask;
  takesImages: boolean;
  /** Whether a file that a search came upon may be shown. */
  mayRead(absolutePath: string): boolean;
  spawn: Spawn;
  env: Environment;
}
