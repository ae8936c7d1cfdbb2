// What an agent is told of its clone at the start.
import fs from 'node:fs';
import path from 'node:path';
import type { Repository } from '../disk/checkout.ts';
import { RUN_NOTHING } from './git.ts';

const GIT = `git --no-optional-locks -c core.quotePath=false -c color.ui=false ${RUN_NOTHING.join(' ')}`;
const COMMITS = 3;
const STATUS_ENDED = 'status ended';

/** Two gits side by side. Each writes whole lines, and no line of a status looks like one of the log. */
export const CLONE_STATE_SCRIPT = `${GIT} log -${COMMITS} --no-show-signature --encoding=UTF-8 --format='commit %h %as %s' &
status=$(${GIT} status --porcelain --branch --no-ahead-behind --no-renames --ignore-submodules=all -unormal) || status=
wait $!
[ -z "$status" ] || printf '%s\\n' "$status" '${STATUS_ENDED}'`;

export interface CloneState {
  /** Such as `main`, or `HEAD (no branch)`. Undefined where git gave no status. */
  branch: string | undefined;
  isShallow: boolean;
  commits: string[];
  /** Git's two letters and the path from the root, for each file that differs from HEAD. */
  changes: string[];
  /** Whether `changes` has them all. */
  isComplete: boolean;
}

/** `output` is what the script printed, which may have been cut off. */
export function parseCloneState(output: string, { gitFolders }: Repository): CloneState {
  const lines = output.split('\n').slice(0, -1);
  const heading = lines.find((line) => line.startsWith('## '));
  return {
    branch: heading?.slice('## '.length).replace(/\.\.\..*/, ''),
    isShallow: gitFolders.some((folder) => fs.existsSync(path.join(folder, 'shallow'))),
    commits: lines.filter((line) => line.startsWith('commit ')).map((line) => line.slice('commit '.length)),
    changes: lines.filter((line) => /^[ A-Z?]{2} /.test(line)),
    isComplete: lines.at(-1) === STATUS_ENDED,
  };
}
