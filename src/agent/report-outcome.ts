import * as v from 'valibot';
import { defineTool } from '../core/define-tool.ts';
import type { Emit } from '../core/events.ts';
import type { Tool } from '../core/tool.ts';
import { oneLine } from '../text/cut.ts';
import type { Capability, RunContext } from './capability.ts';

const REASON_CHARACTERS = 1000;
const OUTCOME = { done: v.boolean(), reason: v.string() };
const WITH_ANSWER = { ...OUTCOME, answer: v.optional(v.string()) };

const FOR_WORKERS =
  'Ends your work. done is true only if the whole job was done, and false if you could not do or check a part of it. ' +
  'reason is one sentence.';

/**
 * `answer` is left out where the answer has another way: to a person, or through StructuredOutput. A judge is given
 * the `meaning` of its verdict, which is all of its answer.
 */
export function createOutcomeTool(emit: Emit, takesAnswer: boolean, meaning?: string): Tool {
  return defineTool({
    name: 'ReportOutcome',
    description:
      meaning ?? FOR_WORKERS + (takesAnswer ? ' answer is your whole report, which is printed as the result.' : ''),
    input: (takesAnswer ? WITH_ANSWER : OUTCOME) as typeof WITH_ANSWER,
    run({ done, reason: given, answer }, { agent }) {
      const { reason } = emit({ type: 'outcome_reported', agent, done, reason: oneLine(given, REASON_CHARACTERS) });
      const outcome = { reason, answer: answer?.trim() ? answer : undefined };
      return { text: 'Recorded.', outcome, isAnswer: meaning ? true : undefined };
    },
  });
}

export function openOutcome({ emit, isUnattended, settings }: RunContext): Capability {
  return {
    mainTools: [createOutcomeTool(emit, isUnattended && !settings.jsonSchema)],
    helperTools: [createOutcomeTool(emit, true)],
  };
}
