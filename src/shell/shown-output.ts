import { RESULT_LIMIT } from '../core/tool.ts';
import type { Mask } from '../text/mask.ts';
import { readAsOnTerminal, type TerminalExcerpt } from '../text/terminal.ts';
import { formatCount } from '../text/units.ts';

const SUCCESS = { whole: RESULT_LIMIT, head: 2000, tail: 0 };
/** A build says what went wrong at its end, so the end gets more. */
const FAILURE = { whole: 10_000, head: 3000, tail: 7000 };

export const NO_OUTPUT = '(no output)';

export interface ShownOutput extends TerminalExcerpt {
  namesLog: boolean;
}

/** What an agent sees of a command that has ended. */
export function showOutput(log: string, isSuccess: boolean, mask: Mask): ShownOutput {
  const excerpt = readAsOnTerminal(log, isSuccess ? SUCCESS : FAILURE, mask);
  const text = excerpt.text || NO_OUTPUT;
  if (isSuccess && excerpt.isWhole) return { ...excerpt, text, namesLog: false };
  const pointer = excerpt.isWhole
    ? `[Log: ${log} ]`
    : `[Cut short. All ${formatCount(excerpt.bytes)} bytes are in ${log} for Read, Grep or tail.]`;
  return { ...excerpt, text: `${text}${text.endsWith('\n') ? '' : '\n'}${pointer}`, namesLog: true };
}
