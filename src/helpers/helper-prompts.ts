// A weak model takes the Agent tool for a way to reply. It hands on its whole job, or the runner's own words, for ever.
import type { Event } from '../core/events.ts';
import type { ToolOutput } from '../core/tool.ts';

const WHOLE_JOB =
  'Not started: that is your whole job, and a helper is for a part. Do it yourself, with your other tools.';
const NO_JOB = 'Not started: that is no job for a helper. Use your other tools.';
/** A shorter prompt may be in the runner's words by chance. */
const SHORTEST_ECHO = 15;
const ONE_LINE_OF_THE_RUNNERS = /^\[.*\]$/;
/** The loose ends and commands in a closing message, which a helper may be given to try again. */
const QUOTED = /^- .*|`.*`/gm;

const plain = (text: string): string => text.toLowerCase().replace(/\b(the|this)\b|[\s.]/g, '');

/** Judges the prompts that the main agent writes for plain helpers. */
export class HelperPrompts {
  readonly #rules: string;
  #job = '';
  #lastTold = '';
  #handedOn = 0;

  /** `rules` is the runner's own part of the system prompt. What users and projects add may well hold a helper's job. */
  constructor(rules: string) {
    this.#rules = rules;
  }

  readonly onEvent = (event: Event): void => {
    if (event.type !== 'message' || event.agent !== 'main') return;
    const { kind, text } = event;
    if (kind === 'prompt') [this.#job, this.#handedOn] = [text, 0];
    if (kind === 'closing') this.#lastTold = text.replace(QUOTED, '');
    if (kind === 'guidance' && ONE_LINE_OF_THE_RUNNERS.test(text)) this.#lastTold = text;
  };

  /** The refusal of a prompt that is no part of the job. A capable model gets one at most, and keeps its helpers. */
  refuse(prompt: string): ToolOutput | undefined {
    const words = plain(prompt);
    if (words === plain(this.#job)) return { text: WHOLE_JOB, is_error: true, withdrawsTool: ++this.#handedOn > 1 };
    const isEcho = words.length >= SHORTEST_ECHO && plain(`${this.#rules} ${this.#lastTold}`).includes(words);
    return isEcho ? { text: NO_JOB, is_error: true, withdrawsTool: true } : undefined;
  }
}
