import type { Emit } from '../core/events.ts';
import { applyEvent, emptyRun } from '../core/run.ts';
import type { RunCommand } from '../core/shell.ts';
import { waitFor } from '../core/time.ts';
import { TaskTable } from '../tasks/task-table.ts';
import { type CommandDeps, startCommand } from './command-task.ts';

/** The runner's own tasks have a table each, so that the agent cannot stop them and its task numbers do not depend on them. */
export function ownTaskTable(nameLog: () => string): TaskTable {
  const run = emptyRun(0);
  const emit: Emit = (body) => {
    const event = { ...body, at: 0 };
    applyEvent(run, event);
    return event;
  };
  return new TaskTable({ emit, run, nameLog, lastNumber: 0 });
}

/** For the runner's own commands, such as --verify. Nothing that one starts outlives it. */
export function createRunCommand(deps: Omit<CommandDeps, 'tasks'>, nameLog: () => string): RunCommand {
  return async (command, { timeoutMs, signal }) => {
    const { task, output } = startCommand(
      { ...deps, tasks: ownTaskTable(nameLog) },
      { command, isListed: false, isCheck: true },
      { owner: 'main', call_id: '', started_as: 'foreground' },
    );
    const timedOut = (await waitFor(task.ended, timeoutMs, signal)) === 'timeout';
    await task.stop('checks');
    const { stop_cause, exit_code = null } = task.record.end ?? {};
    const note = stop_cause === 'log_limit' ? '\n[Stopped because its output passed BOLDCREATE_MAX_LOG_MB.]' : '';
    return { exitCode: stop_cause ? null : exit_code, timedOut, output: output() + note };
  };
}
