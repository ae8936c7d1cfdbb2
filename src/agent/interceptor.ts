import { messageOf } from '../core/errors.ts';
import type { HistoryItem } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Access, CallContext, PreparedCall, Tool, ToolOutput } from '../core/tool.ts';

/** A call whose arguments fit its tool. */
export interface PendingCall extends Pick<CallContext, 'agent' | 'callId' | 'signal'> {
  tool: string;
  input: unknown;
  access: Access;
  /** Whether it needs no approval. A denial still holds. */
  isApproved?: boolean;
}

/** A capability's part in the loop of every agent. */
export interface Interceptor {
  /** Comes before the gate, which judges the new `input`. A `ToolError` refuses the call. */
  beforeCall?(call: PendingCall): Promise<Partial<Pick<PendingCall, 'input' | 'isApproved'>>>;
  /** Whether `afterCall` may bear on the next call. Then no command overlaps the calls before it. */
  needsOrder?: boolean;
  /** Gives the result that the agent sees. */
  afterCall?(call: PendingCall, output: ToolOutput): Promise<ToolOutput>;
  /** What an agent must be told before its next turn. */
  beforeTurn?(agent: AgentId, history: readonly HistoryItem[], signal: AbortSignal): Promise<string[]>;
}

/** Checks a call's arguments and shows it to the interceptors. They also get the result of its `run`. */
export async function prepareCall(
  interceptors: Interceptor[],
  tool: Tool,
  given: Omit<PendingCall, 'tool' | 'access'>,
): Promise<{ pending: PendingCall; prepared: PreparedCall }> {
  let prepared = tool.prepare(given.input);
  let pending: PendingCall = { ...given, tool: tool.spec.name, access: prepared.access };
  for (const each of interceptors) {
    const changes = await each.beforeCall?.(pending);
    if (changes?.input !== undefined) prepared = tool.prepare(changes.input);
    pending = { ...pending, ...changes, access: prepared.access };
  }
  const run = async (context: CallContext): Promise<ToolOutput> => {
    let output = await prepared.run(context).catch((error): ToolOutput => {
      context.signal.throwIfAborted();
      return { text: messageOf(error), is_error: true };
    });
    for (const each of interceptors) output = (await each.afterCall?.(pending, output)) ?? output;
    return output;
  };
  return { pending, prepared: { ...prepared, run } };
}
