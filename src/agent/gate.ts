import { ToolError } from '../core/errors.ts';
import type { CallRefused, Emit } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import type { Access, Permit } from '../core/tool.ts';
import type { Approvals } from '../safety/approvals.ts';
import { ALLOW, type Verdict } from '../safety/verdict.ts';
import type { TaskTable } from '../tasks/task-table.ts';
import type { PendingCall } from './interceptor.ts';

export interface ApprovalRequest {
  agent: AgentId;
  tool: string;
  input: unknown;
  access: Access;
  /** What `session` adds to the allowed rules. */
  rule: string;
  /** Aborted when the call no longer waits for an answer. */
  signal: AbortSignal;
}

/** `again` has the call judged anew, since the mode or the rules have changed. */
export type ApprovalAnswer = 'once' | 'session' | 'no' | 'again';

/** Asks a person. Print mode has none. */
export type AskApproval = (request: ApprovalRequest) => Promise<ApprovalAnswer>;

export interface GateSetup {
  approvals: Approvals;
  tasks: TaskTable;
  emit: Emit;
  ask: AskApproval | undefined;
}

/** Lets a call through, or records its refusal and throws the `ToolError` that the agent reads. */
export type Gate = (call: PendingCall) => Promise<Permit>;

const withApproval = (verdict: Verdict, { isApproved }: PendingCall): Verdict =>
  isApproved && (verdict.kind === 'ask' || (verdict.kind === 'allow' && verdict.readOnly)) ? ALLOW : verdict;

export function createGate({ approvals, tasks, emit, ask }: GateSetup): Gate {
  /** Calls that only read overlap, so one helper may have several here. */
  const waiting = new Set<PendingCall>();

  async function decide(call: PendingCall): ReturnType<Gate> {
    const { agent, callId, signal, tool, input, access } = call;
    const { mode } = approvals;
    const verdict = withApproval(await approvals.judge(tool, access), call);
    if (approvals.mode !== mode) return decide(call);
    if (verdict.kind === 'allow') return verdict;
    const { rule, reason } = verdict;
    const refuse = (cause: CallRefused['cause'], text: string): ToolError => {
      emit({ type: 'call_refused', agent, call_id: callId, tool, input, cause, rule });
      return new ToolError(text);
    };
    if (verdict.kind === 'deny') throw refuse(verdict.cause, `Refused. ${reason}`);
    if (!ask) throw refuse('approval', `Refused: this needs approval, and nobody is there to give it. ${reason}`);

    signal.throwIfAborted();
    waiting.add(call);
    tasks.get(agent)?.setState('waiting_for_approval');
    const answer = await ask({ agent, tool, input, access, rule, signal });
    signal.throwIfAborted();
    if (answer === 'again') return decide(call);
    if (answer === 'no') throw refuse('user', 'Refused by the user. Do not try to get the same effect another way.');
    if (answer === 'session') approvals.allow(rule);
    return { isListed: false };
  }

  return (call) =>
    decide(call).finally(() => {
      if (!waiting.delete(call) || call.signal.aborted) return;
      if (![...waiting].some(({ agent }) => agent === call.agent)) tasks.get(call.agent)?.setState('running');
    });
}
