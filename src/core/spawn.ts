import type { ChildProcess } from 'node:child_process';

/** A number is an open file descriptor. `ipc` is Node's channel for messages. */
export type Stdio = 'pipe' | 'ignore' | 'ipc' | number;

export interface SpawnOptions {
  /** The whole environment: nothing of the runner's is added. */
  env: Record<string, string | undefined>;
  stdio: [Stdio, Stdio, Stdio];
  cwd?: string;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
}

export interface Contained {
  child: ChildProcess;
  /** The end of the child itself, whoever still holds its pipes. A program that is missing gives 127. Never rejects. */
  exited: Promise<Exit>;
  /** Ends the child and all that it started: TERM, then KILL after a grace period. */
  stop(): Promise<void>;
}

/** Starts a program that cannot outlive the run, nor can anything that it starts. */
export type Spawn = (argv: string[], options: SpawnOptions) => Promise<Contained>;
