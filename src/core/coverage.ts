// The change that a review is about, and how much of it has been read: a fold of the events.
import type { AgentId } from './ids.ts';
import type { Ending } from './status.ts';

/** The `call_id` of a helper that the runner starts for a share of the change. Its files are judged, not its ending. */
export const SHARE_CALL = 'review';

export interface ChangedFile {
  /** From the repository's root. */
  file: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** The name that a renamed file had. */
  old_file?: string;
  /** Counts of lines. */
  added: number;
  removed: number;
  /** Why no agent is given its diff, such as `lock file`. */
  left_out?: string;
  /** The agent that reviewed its diff, or the last part of it. */
  read_by?: AgentId;
}

export interface ReviewedChange {
  /** The base as it was named, such as `origin/main`. */
  base_name: string;
  /** The commits that the change lies between. With `in_tree` it runs on from `head` to the files as they are. */
  base: string;
  head: string;
  in_tree: boolean;
  files: ChangedFile[];
}

export interface ChangeFound {
  type: 'change_found';
  change: ReviewedChange;
}

/** An agent has reviewed these files, which are given by their places in the change's list. */
export interface ChangeRead {
  type: 'change_read';
  agent: AgentId;
  files: number[];
}

export function applyToChange(change: ReviewedChange | undefined, event: ChangeFound | ChangeRead): typeof change {
  if (event.type === 'change_found') return structuredClone(event.change);
  for (const at of event.files) Object.assign(change?.files[at] ?? {}, { read_by: event.agent });
  return change;
}

export function unreadFiles(change: ReviewedChange | undefined): ChangedFile[] {
  return change?.files.filter(({ left_out, read_by }) => !left_out && !read_by) ?? [];
}

/** No word of the agent's makes up for a file that nobody read. */
export function coverageShortfalls(change: ReviewedChange | undefined): Ending[] {
  const [first, ...others] = unreadFiles(change);
  if (!first) return [];
  const files = others.length > 0 ? `${first.file} and ${others.length} more were` : `${first.file} was`;
  const hint = "see the helpers' logs, review less at once, or set --context-window";
  return [{ status: 'incomplete', reason: `${files} not reviewed; ${hint}.` }];
}
