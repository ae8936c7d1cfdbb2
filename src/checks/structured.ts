import type { RunContext } from '../agent/capability.ts';
import { isObject } from '../core/json.ts';
import type { CallContext, Tool, ToolOutput } from '../core/tool.ts';
import { clip, oneLine } from '../text/cut.ts';
import { findExactNumbers } from '../text/exact-json.ts';
import { loadSchema } from './schema.ts';
import { toParameters } from './tool-parameters.ts';

const NAME = 'StructuredOutput';
const CHECK = 'json schema';
const MOST_MISSES = 3;

interface StructuredAnswer {
  tool: Tool;
  warnings: string[];
  hasFailed(): boolean;
  /** A reminder for an agent that answered without a value, while it has misses left. */
  review(): string | undefined;
}

export async function openStructuredOutput(
  given: string,
  { emit, run, settings }: RunContext,
): Promise<StructuredAnswer> {
  const { schema, faultsOf, warnings } = await loadSchema(given, settings.cwd);
  const { parameters, isWrapped, isWhole } = toParameters(schema);
  /** Several wrong calls in one turn are one miss, since the agent has seen the errors of none. */
  const missedTurns = new Set<number>();
  let valueTurn = -1;
  // A value is void once the agent has gone back to work and answered anew.
  const hasValue = (): boolean => valueTurn >= (run.answerTurn ?? 0);
  const hasFailed = (): boolean => !hasValue() && missedTurns.size >= MOST_MISSES;

  function miss(faults: string): void {
    valueTurn = -1;
    missedTurns.add(run.turns);
    if (!hasFailed()) return;
    const reason = `The agent gave no answer that fits --json-schema in ${MOST_MISSES} tries (${oneLine(faults, 200)}); simplify the schema, or use a stronger model.`;
    emit({ type: 'check', name: CHECK, passed: false, reason, output: faults, duration_ms: 0 });
  }

  async function accept(input: unknown, { json = '', secrets = [] }: CallContext): Promise<ToolOutput> {
    const wrapped = isObject(input) ? input.value : undefined;
    const value = isWrapped ? wrapped : input;
    const faults = value === undefined ? ['the argument "value" is missing'] : faultsOf(value);
    if (faults.length > 0) {
      const listed = clip(faults.join('\n'), 5000);
      miss(listed);
      const text = `That does not fit the schema. Call ${NAME} again with the whole answer.\n${listed}`;
      return { text, is_error: true, isAnswer: hasFailed() };
    }
    const exact_numbers = await findExactNumbers(json, Number(isWrapped));
    valueTurn = run.turns;
    emit({ type: 'structured_output', value, exact_numbers });
    const reason =
      secrets[0] &&
      `The structured answer was altered, because it holds a secret (${secrets.join(', ')}); ask for an answer without it.`;
    emit({ type: 'check', name: CHECK, passed: !reason, reason, output: '', duration_ms: 0 });
    return { text: 'Accepted.', isAnswer: true };
  }

  const told = isWhole ? '' : ` The answer must fit this JSON Schema: ${JSON.stringify(schema)}`;
  const description = `Give your final answer${isWrapped ? ', as value' : ''}. Call it once all the work is done: it ends your turn.${told}`;
  return {
    tool: {
      spec: { name: NAME, description, parameters },
      onlyReads: false,
      prepare: (input) => ({ access: {}, run: (context) => accept(input, context) }),
    },
    warnings,
    hasFailed,
    review(): string | undefined {
      // An agent that has said it cannot do the job must not be pressed to make a value up.
      if (hasValue() || hasFailed() || run.claim.reported?.done === false) return undefined;
      miss(`it did not call ${NAME}`);
      return hasFailed() ? undefined : `Call ${NAME} with that answer.`;
    },
  };
}
