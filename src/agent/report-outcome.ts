import * as v from 'valibot';
import type { Emit } from '../core/events.ts';
import { defineTool, type Tool } from '../core/tool.ts';
import { oneLine } from '../text/cut.ts';

const REASON_CHARACTERS = 1000;
const OUTCOME = { done: v.boolean(), reason: v.string() };
const WITH_ANSWER = { ...OUTCOME, answer: v.optional(v.string()) };

const FOR_WORKERS =
  'Ends your work. done is true only if the whole job was done, and false if you could not do or check a part of it. ' +
  'reason is one sentence.';

/** `answer` is left out where the answer has another way: to a person, through StructuredOutput, or from a judge. */
export function createOutcomeTool(emit: Emit, takesAnswer: boolean, description = FOR_WORKERS): Tool {
  return defineTool({
    name: 'ReportOutcome',
    description: description + (takesAnswer ? ' answer is your whole report, which is printed as the result.' : ''),
    input: (takesAnswer ? WITH_ANSWER : OUTCOME) as typeof WITH_ANSWER,
    run({ done, reason: given, answer }, { agent }) {
      const { reason } = emit({ type: 'outcome_reported', agent, done, reason: oneLine(given, REASON_CHARACTERS) });
      return { text: 'Recorded.', outcome: { reason, answer: answer?.trim() ? answer : undefined } };
    },
  });
}
