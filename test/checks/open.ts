import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { openChecks } from '../../src/checks/checks.ts';
import { applyEvent, emptyRun } from '../../src/core/run.ts';
import { TaskTable } from '../../src/tasks/task-table.ts';
import { createMask } from '../../src/text/mask.ts';
import { gitIn } from '../support/spawn.ts';

export const SECRET = 'token-5f1c0a77e2b94d36';

/** The checks of a run in `place`, without an agent: the test plays its part. */
export async function open(place, flags) {
  const settings = {
    cwd: place.cwd,
    home: place.home,
    userHome: place.home,
    verifyAttempts: 3,
    verifyTimeout: 60_000,
    ...flags,
  };
  const workspace = `${settings.home}/workspaces/${crypto.randomUUID()}`;
  fs.mkdirSync(workspace, { recursive: true });
  const run = emptyRun(0);
  const emit = (body) => {
    applyEvent(run, { ...body, at: 0 });
    return body;
  };
  const runCommand = async (command) => {
    const { status, stdout } = spawnSync('bash', ['-c', command], { cwd: settings.cwd, env: place.cleanEnv });
    return { exitCode: status, timedOut: false, output: String(stdout) };
  };
  const { signal } = new AbortController();
  const deps = {
    emit,
    run,
    workspace,
    mask: createMask([SECRET]),
    refreshSecrets: async () => {},
    runCommand,
    signal,
    git: gitIn(place),
  };
  const tasks = new TaskTable({ emit, run, lastNumber: 0 });
  const checks = await openChecks({
    ...deps,
    model: {},
    settings,
    tasks,
    mayRead: () => true,
    beforeChange: async () => {},
  });
  /** One turn, in which the last of the tools is called. */
  const output = async (input) => {
    run.turns++;
    return await (checks.mainTools ?? checks.tools)[0].prepare(input).run({ agent: 'main', signal });
  };
  return { ...checks, run, output, call: async (input) => (await output(input)).text, workspace };
}
