import path from 'node:path';
import type { Cleanup } from '../core/cleanup.ts';
import type { RunCommand, RunProgram } from '../core/shell.ts';
import type { Spawn } from '../core/spawn.ts';
import { createGit, type Git } from '../git/git.ts';
import { Containment } from '../processes/containment.ts';
import type { Secrets } from '../safety/secrets.ts';
import type { Settings } from '../settings/settings.ts';
import { createRunCommand } from '../shell/own-commands.ts';
import { ShellRunner } from '../shell/shell-runner.ts';
import { firstUnused, logFile } from '../workspace/workspace.ts';
import { hostPolicyOf, type LazyReadOnly, openReadOnlyLazily } from './read-only.ts';

export interface ProcessesSetup {
  settings: Settings;
  containment: Containment;
  workspace: string;
  secrets: Secrets;
  cleanup: Cleanup;
  warn(text: string): void;
  onFailure(error: unknown): void;
}

/** All that a session needs to run processes. */
export interface Processes {
  containment: Containment;
  shell: ShellRunner;
  readOnly: LazyReadOnly;
  runCommand: RunCommand;
  runProgram: RunProgram;
  /** Starts a program under a command's limits: in the sandbox, and with `env` on top of a command's variables. */
  launch: Spawn;
  /** Adds work that goes on beside the last sweep. */
  atClose(action: () => Promise<void>): void;
  /** Ends every process of the run. After that, only git may start. */
  endWork(): Promise<void>;
  close(): Promise<void>;
}

/** Comes first, since the project's denials may be in a commit, and they shape the sandbox. */
export function openContainment(
  { env }: Settings,
  workspace: string,
  cleanup: Cleanup,
): { containment: Containment; git: Git } {
  const containment = new Containment(env, path.join(workspace, `scratch-${process.pid}`));
  cleanup.add(() => containment.close());
  return { containment, git: createGit(env, containment.spawnOwn) };
}

export async function openProcesses({
  settings,
  containment,
  workspace,
  secrets,
  warn,
  onFailure,
  cleanup,
}: ProcessesSetup): Promise<Processes> {
  const policy = settings.allowHost?.length ? hostPolicyOf(settings) : undefined;
  const readOnly = openReadOnlyLazily(settings, { workspace, containment, secrets, warn });
  const sandbox = settings.sandbox
    ? await (await import('../processes/sandbox.ts')).openSandbox(settings, {
        workspace,
        spawn: containment.spawn,
        warn,
        policy,
      })
    : undefined;
  const logLimitBytes = Math.ceil(settings.maxLogMb * 2 ** 20);
  const shell = new ShellRunner({
    ...secrets,
    containment,
    cwd: settings.cwd,
    logLimitBytes,
    sandbox,
    readOnly,
    onFailure,
  });
  const nextCheckLog = (): string => firstUnused((number) => logFile(workspace, `check-${number}`));
  const closers: (() => Promise<void>)[] = [];
  let endingWork: Promise<void> | undefined;
  async function endWork(): Promise<void> {
    shell.close();
    const [, survivors] = await Promise.all([Promise.allSettled(closers.map((run) => run())), containment.endWork()]);
    if (survivors.length > 0) warn(`These processes could not be ended: ${survivors.join(', ')}.`);
    await Promise.all([sandbox?.close(), readOnly.close()]);
  }
  const processes: Processes = {
    containment,
    shell,
    readOnly,
    runCommand: createRunCommand({ shell, mask: secrets.mask }, nextCheckLog),
    runProgram: async (argv, options) =>
      (await import('../shell/own-programs.ts')).createRunProgram(processes.launch, nextCheckLog)(argv, options),
    launch: (argv, options) =>
      containment.spawn(sandbox?.wrap(argv) ?? argv, {
        ...options,
        env: { ...secrets.commandEnv, ...sandbox?.env, ...options.env },
      }),
    atClose: (action) => void closers.push(action),
    endWork: () => (endingWork ??= endWork()),
    async close(): Promise<void> {
      await processes.endWork();
      await containment.close();
      shell.closeLogs();
    },
  };
  cleanup.add(processes.close);
  return processes;
}
