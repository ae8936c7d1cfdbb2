// What the main agent says of its job, and what it had done and seen when it said so: a fold of its events.
import type { Event, ToolResult } from './events.ts';
import { type Call, callsOf } from './reply.ts';

/** These report or tidy up. A call of any other tool is work, after which an earlier yes no longer holds. */
const NOT_WORK = new Set(['ReportOutcome', 'ReportFinding', 'ReportFixed', 'StructuredOutput', 'TaskStop']);

export const isReport = (tool: string): boolean => NOT_WORK.has(tool) && tool !== 'TaskStop';

export const isWork = ({ name }: Pick<Call, 'name'>): boolean => !NOT_WORK.has(name);

export interface Reported {
  done: boolean;
  reason: string;
  /** The step of the reply that holds it. The agent knew nothing of later events. */
  step: number;
  /** False for a yes that was followed by work or news, or that came beside a call which failed. */
  isCurrent: boolean;
}

export interface Claim {
  reported?: Reported;
  /** The latest ReportOutcome and the step of its own event, by which runs that 0.1.0 stored are judged. */
  lastCall?: { done: boolean; step: number };
  /** The steps of the closing messages. */
  closings: number[];
  /** The calls that failed or found nothing, in the latest turn that had any work in it. */
  setbacks: { call: Call; result: ToolResult }[];
  /** The step of the reply that began that turn. */
  workedAt: number;
  turn: { step: number; calls: Map<string, Call>; hasError: boolean };
}

export function emptyClaim(): Claim {
  return { closings: [], setbacks: [], workedAt: 0, turn: { step: 0, calls: new Map(), hasError: false } };
}

function outdate({ reported }: Claim): void {
  if (reported?.done) reported.isCurrent = false;
}

function report(claim: Claim, done: boolean, reason: string): void {
  claim.reported = { done, reason, step: claim.turn.step, isCurrent: !done || !claim.turn.hasError };
}

function beginTurn(claim: Claim, calls: Call[], step: number): void {
  // Of two calls with one ID, the first counts.
  claim.turn = { step, calls: new Map(calls.toReversed().map((call) => [call.id, call])), hasError: false };
  if (calls.some(isWork)) Object.assign(claim, { setbacks: [], workedAt: step });
}

function applyResult(claim: Claim, result: ToolResult): void {
  const call = claim.turn.calls.get(result.call_id);
  if (!call) return;
  claim.turn.hasError ||= result.is_error;
  if (result.is_error || isWork(call)) outdate(claim);
  if (isWork(call) && (result.is_error || result.found_nothing)) claim.setbacks.push({ call, result });
}

export function applyToClaim(claim: Claim, event: Event, step: number): void {
  // A no stands until the agent itself takes it back, though it may still fill in the schema.
  if (event.type === 'structured_output' && claim.reported?.done !== false) {
    report(claim, true, claim.reported?.isCurrent ? claim.reported.reason : 'it gave an answer that fits the schema');
  }
  if (!('agent' in event) || event.agent !== 'main') return;
  switch (event.type) {
    case 'reply':
      beginTurn(claim, callsOf(event.blocks), step);
      break;
    case 'tool_result':
      applyResult(claim, event);
      break;
    case 'outcome_reported':
      report(claim, event.done, event.reason);
      claim.lastCall = { done: event.done, step };
      break;
    case 'message':
      outdate(claim);
      if (event.kind === 'closing') claim.closings.push(step);
      break;
  }
}
