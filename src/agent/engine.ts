import type { Emit } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Model } from '../core/model.ts';
import type { Tool } from '../core/tool.ts';
import type { TaskTable } from '../tasks/task-table.ts';
import type { Mask } from '../text/mask.ts';
import type { Conversation } from './conversation.ts';
import type { Gate } from './gate.ts';
import type { Interceptor } from './interceptor.ts';
import type { CheckLimits } from './limits.ts';

/** What all agents of a session share. */
export interface Engine {
  model: Model;
  emit: Emit;
  mask: Mask;
  tasks: TaskTable;
  gate: Gate;
  checkLimits: CheckLimits;
  interceptors(): Interceptor[];
  /** Awaited before each call that may change a file. */
  beforeChange(isFileTool?: boolean): Promise<unknown>;
}

export interface AgentSetup {
  id: AgentId;
  system: string;
  tools: Tool[];
  /** It must be shown this agent's events. */
  conversation: Conversation;
  onText?: (textSoFar: string) => void;
}
