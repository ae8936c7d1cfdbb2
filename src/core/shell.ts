/** Runs a command of the runner's own, such as `--verify`, as a task that the agent does not see. */
export type RunCommand = (
  command: string,
  limits: { timeoutMs: number; signal: AbortSignal },
) => Promise<CommandResult>;

export interface CommandResult {
  /** Null where a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** Bounded, with the log's path where it is cut. */
  output: string;
}

/** Runs a program of the runner's own with `input` as its stdin, as a task that the agent does not see. */
export type RunProgram = (
  argv: string[],
  options: { cwd: string; env: Record<string, string>; input: string; timeoutMs: number; signal: AbortSignal },
) => Promise<ProgramResult>;

/** Its output is whole, and not masked. */
export interface ProgramResult extends Omit<CommandResult, 'output'> {
  stdout: string;
  stderr: string;
}

/** The text as one word of a shell command. */
export function shellWord(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
