// A finding, and the event that records it.
import type { AgentId } from './ids.ts';

export const SEVERITIES = ['info', 'low', 'medium', 'high', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** `open` and `accepted` ones come from a baseline. Only `new` and `open` ones count for --fail-on. */
export const FINDING_STATES = ['new', 'open', 'accepted', 'fixed'] as const;
export type FindingState = (typeof FINDING_STATES)[number];

export interface Finding {
  title: string;
  severity: Severity;
  detail: string;
  /** From the repository's root, with forward slashes. */
  file?: string;
  line?: number;
  /** The last line, where there are several. */
  end_line?: number;
  /** Code that replaces all of `line` to `end_line`, with no last line end. */
  suggestion?: string;
  /** Its lines and a few around them. `line` is the number of the first. */
  code?: { line: number; lines: string[] };
  rule?: string;
  /** Missing in runs that 0.1.0 stored, where it means `new`. */
  state?: FindingState;
  /** The same in every run that finds the same thing, however the model words it. */
  fingerprint: string;
}

/** A later finding with the same fingerprint replaces it. */
export interface FindingReported {
  type: 'finding';
  agent: AgentId;
  finding: Finding;
  /** It was known before the run, and no agent has said anything of it. */
  from_baseline?: boolean;
}
