// The events that make up an agent's history.
import type { AgentId, TaskId } from './ids.ts';
import type { Reply } from './reply.ts';
import type { CallFacts, Image, ToolSpec } from './tool.ts';

export interface AgentStarted {
  type: 'agent_started';
  agent: AgentId;
  system: string;
  tools: ToolSpec[];
}

/** Text for an agent: the user's `prompt` and `input` data, or the runner's own words. */
export interface Message {
  type: 'message';
  agent: AgentId;
  kind: 'prompt' | 'input' | 'facts' | 'notice' | 'closing' | 'guidance';
  text: string;
  /** The tasks whose ends a notice tells. */
  delivers?: TaskId[];
  /** Where all of an `input` is kept. */
  file?: string;
  /** Whether `text` holds only a part of that file. */
  is_cut?: boolean;
}

export interface Replied extends Reply {
  type: 'reply';
  agent: AgentId;
  duration_ms: number;
}

export interface ToolResult extends CallFacts {
  type: 'tool_result';
  agent: AgentId;
  call_id: string;
  text: string;
  is_error: boolean;
  image?: Image;
  delivers?: TaskId[];
}

/** A shorter text for the item at this index of an agent's history. */
export interface Replacement {
  at: number;
  text: string;
}

/** Old results of the agent's calls give way to a line each. Its earlier reasoning is dropped. */
export interface ResultsCleared {
  type: 'results_cleared';
  agent: AgentId;
  replaced: Replacement[];
}

/** `to` is less than `from` where no line is left whole. */
export interface CutRead {
  file: string;
  from: number;
  to: number;
}

/** The agent's history starts again from its prompts and input, `text` and its newest items, without reasoning. */
export interface Compacted {
  type: 'compacted';
  agent: AgentId;
  text: string;
  /** How many of the newest items stay. Runs that 0.1.0 stored lack it, and keep only their prompts. */
  kept?: number;
  replaced?: Replacement[];
  /** The files of the inputs that are among those. */
  cut_inputs?: string[];
  /** The results of Read that are among those, each with the lines that it still shows. */
  cut_reads?: CutRead[];
  /** The summary that the model wrote for `text` or, as `note`, what it wrote instead. */
  summary?: string;
  note?: string;
}

/** The agent's earlier reasoning blocks are never sent again, because their signatures no longer hold. */
export interface ReasoningDropped {
  type: 'reasoning_dropped';
  agent: AgentId;
}

/** What a conversation is made of. */
export type HistoryItem = Message | Replied | ToolResult;
