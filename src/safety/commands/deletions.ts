import path from 'node:path';
import { placeOf, type ResolvedPath } from '../file-policy.ts';
import { parseFlags } from './flags.ts';
import type { Invocation } from './steps.ts';

/** What a plain `rm` of files deletes. Undefined for any other step. A link is itself deleted, not what it leads to. */
export function deletionsOf({ argv: [program, ...args], assignments, cwd }: Invocation): ResolvedPath[] | undefined {
  if (program?.origin !== 'literal' || !['rm', 'unlink'].includes(program.value) || assignments.length > 0) return;
  const parsed = parseFlags('-fv --force --verbose', args);
  if (typeof parsed === 'string' || args.some(({ origin }) => origin === 'unknown')) return undefined;
  return parsed.operands.map(({ value }) => ({
    named: path.resolve(cwd, value),
    real: path.join(placeOf(cwd, path.dirname(value)).real, path.basename(value)),
  }));
}
