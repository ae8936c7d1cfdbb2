import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import { callsOf } from '../core/reply.ts';
import type { Warn } from '../settings/user-files.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { TRANSCRIPT_FILE } from '../workspace/workspace.ts';

const isMainHistory = (event: Event): boolean =>
  ['message', 'reply', 'tool_result', 'compacted'].includes(event.type) && 'agent' in event && event.agent === 'main';

/** The number of calls that await a result after the event. It is negative where a reply or a result is missing. */
function countOpenCalls(event: Event, before: number): number {
  if (event.type === 'reply') return before > 0 || !Array.isArray(event.blocks) ? -1 : callsOf(event.blocks).length;
  return event.type === 'tool_result' ? before - 1 : before;
}

/**
 * Throws a `UsageError` unless the conversation in a folder can be carried on. A run may have lost its end, as to a
 * kill, but nothing in its middle: the agent would go on from a history that is false, or that no model takes.
 */
export function checkHistory(folder: string, warn: Warn): void {
  const file = path.join(folder, TRANSCRIPT_FILE);
  const refuse = (problem: string): never => {
    throw new UsageError(`Cannot carry on ${file}: ${problem}. Start a new run, or resume an export of this one.`);
  };
  let badLine: number | undefined;
  let hasStarted = false;
  let openCalls = 0;
  for (const event of readTranscript(folder, (number) => (badLine ??= number))) {
    hasStarted = true;
    if (event.type === 'run_started') badLine = undefined;
    if (!isMainHistory(event)) continue;
    if (badLine) refuse(`line ${badLine} is damaged`);
    openCalls = countOpenCalls(event, openCalls);
    if (openCalls < 0) refuse('a reply or the result of a call is missing from it');
  }
  if (!hasStarted) refuse(badLine ? 'it is damaged throughout' : 'it is empty');
  if (badLine) warn(`Line ${badLine} of ${file} is damaged. The conversation goes on from what came before it.`);
}
