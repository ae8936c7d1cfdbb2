import { createRequire } from 'node:module';
import path from 'node:path';
import type { Exit } from '../core/spawn.ts';
import { ENDING_SIGNALS, type Ending } from '../core/status.ts';

/** The path of a file in this BoldCreate's own package. */
export function ownFile(name: string): string {
  return path.join(createRequire(import.meta.url).resolve('#dist/cli'), '../..', name);
}

/** What Node must be given to run this same BoldCreate in print mode. */
export function printModeArguments(flags: string[], command: '-p' | 'review' = '-p'): string[] {
  return [ownFile('bin/boldcreate.js'), command, '--no-stdin', ...flags];
}

/** The ending of a print mode that did not live to give its result. */
export function suddenEnding({ code, signal }: Exit): Ending {
  if (!signal) return { status: 'internal_error', reason: `BoldCreate exited with code ${code} and gave no result.` };
  const known = ENDING_SIGNALS.find((name) => name === signal);
  const hint = known ? '' : ' The machine may have run out of memory.';
  return { status: 'interrupted', signal: known, reason: `The run was killed by ${signal}.${hint}` };
}
