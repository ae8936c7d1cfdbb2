import type { AgentId } from './ids.ts';

/** One run of a user's hook. What it decided is in other events: a refusal, a check or a fault. */
export interface HookRan {
  type: 'hook';
  agent: AgentId;
  event: string;
  command: string;
  /** `blocked` is its own no. `failed` is a crash or a timeout, which counts as one. */
  outcome: 'passed' | 'blocked' | 'failed';
  exit_code: number | null;
  /** Bounded. */
  output: string;
  duration_ms: number;
}
