import type { StopCause } from './events.ts';
import type { Ending } from './status.ts';

/** An error that says how the run ends. Any other error that reaches the top is an `internal_error`. */
export class RunError extends Error {
  readonly ending: Ending;

  constructor(ending: Ending) {
    super(ending.reason);
    this.ending = ending;
  }
}

/** Bad flags, settings or input. The message names the cause and the fix. */
export class UsageError extends RunError {
  constructor(reason: string) {
    super({ status: 'usage_error', reason });
  }
}

/** The model could not be used, and retrying is over. `shrink` and `drop_reasoning` say what may still help. */
export class ModelError extends RunError {
  readonly recovery: 'shrink' | 'drop_reasoning' | undefined;

  constructor(reason: string, recovery?: 'shrink' | 'drop_reasoning') {
    super({ status: 'model_error', reason });
    this.recovery = recovery;
  }
}

/** The fault lies with the account, the server or the way to it, and not with the request. */
export class AccessError extends ModelError {
  constructor(reason: string, fault: Ending['model_fault'] = 'lasting') {
    super(reason);
    this.ending.model_fault = fault;
  }
}

/** A tool call that went wrong. The model reads the message, and the run goes on. */
export class ToolError extends Error {}

/** The reason of a signal that stops a task or a turn, while the run goes on. */
export class Stopped extends Error {
  override readonly cause: StopCause;

  constructor(cause: StopCause) {
    super(`Stopped (${cause}).`);
    this.cause = cause;
  }
}

/** Why an aborted signal stops work. Any reason but `Stopped` is the end of the run. */
export const stopCauseOf = ({ reason }: AbortSignal): StopCause => (reason instanceof Stopped ? reason.cause : 'exit');

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function isDiskFull(error: unknown): boolean {
  return codeOf(error) === 'ENOSPC' || codeOf(error) === 'EDQUOT';
}

export function endingOf(error: unknown): Ending {
  if (error instanceof RunError) return error.ending;
  const reason = isDiskFull(error)
    ? `The disk is full (${messageOf(error)}); free some space or set BOLDCREATE_HOME.`
    : `Internal error: ${messageOf(error)}`;
  return { status: 'internal_error', reason };
}
