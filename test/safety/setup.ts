import { createApprovals } from '../../src/safety/approvals.ts';
import { gitIn } from '../support/spawn.ts';

export const settingsOf = (place, extra = {}) => ({
  cwd: place.cwd,
  home: `${place.home}/.boldcreate`,
  userHome: place.home,
  env: place.cleanEnv,
  envFiles: [],
  mode: 'ask',
  ...extra,
});

export async function approvalsOf(place, extra = {}) {
  const warnings = [];
  const approvals = await createApprovals(settingsOf(place, extra), {
    workspace: `${place.home}/.boldcreate/workspaces/one`,
    git: gitIn(place),
    toolNames: ['Bash', 'Read', 'Agent', 'mcp__db__query'],
    warn: (text) => warnings.push(text),
    isProtected: (file) => file.endsWith('locked.txt'),
  });
  const run = (runs) => approvals.judge('Bash', { runs });
  /** The commands whose verdict is not of this kind. */
  const otherThan = async (kind, commands) => {
    const verdicts = await Promise.all(commands.map(run));
    return commands.filter((_, at) => verdicts[at].kind !== kind);
  };
  return Object.assign(approvals, { warnings, run, otherThan });
}

export const lines = (text) => text.trim().split(/\n\s*| {2}¦ {2}/);

export function furnish(place) {
  for (const file of ['a.txt', 'b.txt', 'sub/c.txt', 'package.json', 'Cargo.lock']) place.write(file, 'one\ntwo\n');
  place.write('../outside/private.txt', 'OUTSIDE-TEXT\n');
  place.sh(
    'mkdir links flags; ln -s ../../outside/private.txt links/file; ln -s ../../outside links/dir; : >flags/-oz; : >flags/a',
  );
}
