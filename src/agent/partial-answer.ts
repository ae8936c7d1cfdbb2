import { ModelError, RunError } from '../core/errors.ts';
import { callsOf, type Reply, textOf } from '../core/reply.ts';

const MOST_CONTINUATIONS = 3;
const MOST_EMPTY_RETRIES = 2;

const GO_ON = 'Your reply was cut off by the token limit. Continue from exactly where it stopped; repeat nothing.';
const THINK_LESS = 'The token limit cut your reply off before any of it arrived. Think less, and give all of it.';
const STAYED_CUT = 'The answer stayed cut off by the token limit; ask for a shorter one, or for a file.';
const ANSWER_AGAIN = 'Your reply was empty. Carry on with the job, or give your answer.';

/** An answer in the making, which may come in several replies. It bounds how often the model is asked again. */
export class PartialAnswer {
  text = '';
  #cuts = 0;
  #empties = 0;

  /** Words that come with a call are no part of the answer. */
  add({ blocks }: Reply): void {
    this.text = callsOf(blocks).length > 0 ? '' : this.text + textOf(blocks);
  }

  /** Counts a reply that the token limit cut, and returns how to ask for the rest. */
  noteCut(): string {
    if (++this.#cuts > MOST_CONTINUATIONS) throw new RunError({ status: 'incomplete', reason: STAYED_CUT });
    return this.text.trim() ? GO_ON : THINK_LESS;
  }

  /** Counts an empty answer, and returns how to ask again. */
  noteEmpty(): string {
    this.text = '';
    if (++this.#empties > MOST_EMPTY_RETRIES)
      throw new ModelError('The model kept giving no answer; try another model.');
    return ANSWER_AGAIN;
  }
}
