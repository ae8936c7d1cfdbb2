// Findings and outcomes that an agent tried to report and could not: a fold of the events.

import type { Event } from './events.ts';
import type { AgentId } from './ids.ts';
import { parseObject } from './json.ts';
import { callsOf } from './reply.ts';

export interface ReportCall {
  agent: AgentId;
  id: string;
  tool: string;
  arguments: string;
  /** The step of its reply or, once it is rejected, of its result. */
  step: number;
}

export interface ReportCalls {
  /** Those that wait for their result. */
  open: ReportCall[];
  /** Those that were rejected, and not made again. */
  rejected: ReportCall[];
}

function titleOf(call: ReportCall): string {
  const { title } = parseObject(call.arguments);
  return typeof title === 'string' ? title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '') : '';
}

/** Whether `call` is `earlier` made again. The main agent may do that for a helper's finding. */
function repeats(call: ReportCall, earlier: ReportCall): boolean {
  if (call.tool !== earlier.tool) return false;
  if (call.tool === 'ReportOutcome') return call.agent === earlier.agent;
  return titleOf(earlier) ? titleOf(call).includes(titleOf(earlier)) : call.step > earlier.step;
}

/** `tools` are the run's. A call of a tool that is not offered cannot be made again. */
export function applyToReportCalls(calls: ReportCalls, event: Event, step: number, tools: string[]): void {
  if (event.type === 'reply') {
    for (const { id, name: tool, arguments: json } of callsOf(event.blocks)) {
      const isReport = (tool === 'ReportFinding' || tool === 'ReportOutcome') && tools.includes(tool);
      if (isReport) calls.open.push({ agent: event.agent, id, tool, arguments: json, step });
    }
  }
  if (event.type !== 'tool_result') return;
  const at = calls.open.findIndex(({ agent, id }) => agent === event.agent && id === event.call_id);
  const [call] = at === -1 ? [] : calls.open.splice(at, 1);
  if (!call) return;
  // A new try takes the place of the one before, whether it is accepted or not.
  const candidates = calls.rejected.filter((earlier) => repeats(call, earlier));
  const replaced = candidates.find(titleOf) ?? candidates[0];
  calls.rejected = calls.rejected.filter((earlier) => earlier !== replaced);
  if (event.is_error) calls.rejected.push({ ...call, step });
}
