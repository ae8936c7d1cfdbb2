import type { ToolOutput } from '../core/tool.ts';

const ACKNOWLEDGEMENT = /^\W*((all |job |task )?(done|ok(ay)?|finished|completed?|recorded)|(see|as) above)?\W*$/i;
/** Shorter words before an outcome that has its own answer only announce it. */
const SHORTEST_REPORT = 200;

/** Gathers an agent's answer, which it may write beside its reporting calls as well as in its last reply. */
export class FinalAnswer {
  #besideWork = '';
  #sinceWork: string[] = [];
  /** The reason of an outcome that came without an answer, in the turn before. */
  #bareReason: string | undefined;

  /** Takes the words of a reply that has calls. */
  addWords(words: string, isBesideWork: boolean): void {
    if (isBesideWork) {
      this.#besideWork = words;
      this.#sinceWork = [];
    } else if (!ACKNOWLEDGEMENT.test(words)) this.#sinceWork.push(words);
  }

  /** The whole answer, given the last reply's text. */
  withText(text: string): string {
    return this.#join(this.#sinceWork, text);
  }

  /** The best answer there is, if the latest turn gave an outcome without one. */
  ofBareOutcome(): string | undefined {
    return this.#bareReason === undefined ? undefined : this.withText('') || this.#bareReason;
  }

  /**
   * Takes a turn's results. Returns the answer where an outcome ends the work: it came after the call at `lastWork`,
   * and the agent has no error yet to see.
   */
  conclude(outputs: ToolOutput[], lastWork: number, needsNoAnswer: boolean): string | undefined {
    const outcome = outputs.slice(lastWork + 1).findLast((output) => output.outcome)?.outcome;
    const isRepeated = this.#bareReason !== undefined && lastWork === -1;
    this.#bareReason = undefined;
    if (!outcome) return undefined;
    if (outputs.some(({ is_error }) => is_error)) {
      this.addWords(outcome.answer ?? '', false);
      return undefined;
    }
    if (outcome.answer) return this.#withArgument(outcome.answer);
    if (needsNoAnswer || isRepeated) return this.withText('') || outcome.reason;
    this.#bareReason = outcome.reason;
    return undefined;
  }

  #withArgument(answer: string): string {
    const isReport = (words: string): boolean => words.length > Math.max(answer.length, SHORTEST_REPORT);
    return this.#join(ACKNOWLEDGEMENT.test(answer) ? this.#sinceWork : this.#sinceWork.filter(isReport), answer);
  }

  #join(earlier: string[], last: string): string {
    if (ACKNOWLEDGEMENT.test(last)) {
      return earlier.join('\n\n') || (this.#besideWork.length > SHORTEST_REPORT ? this.#besideWork : last);
    }
    return [...new Set([...earlier.filter((words) => !last.includes(words.trim())), last])].join('\n\n');
  }
}
