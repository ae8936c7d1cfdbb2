import type { AgentId, TaskId } from './ids.ts';

/** About the most that one result may hold, in characters. */
export const RESULT_LIMIT = 30_000;

/** What the model is told of a tool. */
export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** What a call would do, for the approval rules to judge. Paths are as the model gave them. */
export interface Access {
  reads?: string;
  writes?: string;
  /** The text that a write would add. */
  content?: string;
  /** A shell command. */
  runs?: string;
  /** A URL. */
  fetches?: string;
  /** An effect that cannot be described, such as an MCP tool's. A `trusted` one is the caller's own, and needs no approval. */
  external?: true | 'trusted';
}

/** The terms on which a command runs in the read-only sandbox. */
export interface ReadOnlyTerms {
  /** The rule that would let it run outside. */
  rule: string;
  /** An audit has the network. */
  isAudit: boolean;
  /** What to tell the agent if it fails for want of the network. */
  advice?: string;
  /** A path that the command names, and that exists but is hidden from it. */
  findHidden(): string | undefined;
}

/** How a call was let through. */
export interface Permit {
  /** The command is allowed only because it is on the list of those that read, so it gets no secret variable. */
  isListed: boolean;
  /** The command changes nothing that another could see, so it may run beside others. */
  onlyReads?: boolean;
  readOnly?: ReadOnlyTerms;
}

export interface CallContext extends Permit {
  agent: AgentId;
  callId: string;
  /** The arguments as the model wrote them. */
  json?: string;
  signal: AbortSignal;
  /** The names of the secrets that the model wrote into the call. */
  secrets?: string[];
}

export interface Image {
  media_type: string;
  /** Base64. */
  data: string;
}

/** What a call found or did, where the verdict depends on it. Paths are absolute. */
export interface CallFacts {
  /** A search that had no match. */
  found_nothing?: boolean;
  /** A Read that gave only the names in a folder. */
  listed_folder?: boolean;
  /** The file or folder that was searched. */
  searched?: string;
  /** The lines of a file that were shown whole. `to` is null where they run to its end. */
  read?: { file: string; from: number; to: number | null };
  wrote?: string;
}

export interface ToolOutput extends CallFacts {
  text: string;
  is_error?: boolean;
  image?: Image;
  /** A task whose end this result tells, so that no notice repeats it. */
  delivers?: TaskId;
  /** The call gives the agent's outcome, with the answer if it has one. */
  outcome?: { reason: string; answer?: string };
  /** Whether the call itself is the answer, so that the model is not asked again. The last of a turn counts. */
  isAnswer?: boolean;
  /** The agent keeps misusing this tool, and is offered it no more. */
  withdrawsTool?: boolean;
}

export interface PreparedCall {
  access: Access;
  /** A `ToolError` or a system error becomes an error result. */
  run(context: CallContext): Promise<ToolOutput>;
}

export interface Tool {
  spec: ToolSpec;
  /** Neighbouring calls that only read may overlap. */
  onlyReads: boolean;
  /** Checks the arguments, and throws a `ToolError` that says how to call the tool if they are wrong. */
  prepare(input: unknown): PreparedCall;
}
