import type { Emit } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Model } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import type { Settings } from '../settings/settings.ts';
import type { TaskTable } from '../tasks/task-table.ts';
import type { Mask } from '../text/mask.ts';
import type { Conversation } from './conversation.ts';
import type { Gate } from './gate.ts';
import type { Interceptor } from './interceptor.ts';
import type { CheckLimits } from './limits.ts';

/** What all agents of a session share. */
export interface Engine {
  settings: Settings;
  workspace: string;
  model: Model;
  emit: Emit;
  mask: Mask;
  tasks: TaskTable;
  gate: Gate;
  checkLimits: CheckLimits;
  interceptors(): Interceptor[];
  /** Whether a command is made only of those on the list that read, in whatever mode it was allowed. */
  isListedReading(command: string): Promise<boolean>;
  /** The files that the run has changed so far, where they are known. */
  listChanges(): Promise<string[]>;
  /** Awaited before each call that may change a file. */
  beforeChange(isFileTool?: boolean): Promise<unknown>;
}

export interface AgentSetup {
  id: AgentId;
  system: string;
  tools: Tool[];
  /** What it is told of the working folder, before its first prompt. */
  facts?: string;
  /** It must be shown this agent's events. */
  conversation: Conversation;
  onText?: (textSoFar: string) => void;
}
