// A weak model takes the Agent tool for a way to reply. It hands on its whole job, or the runner's own words, for ever.
import type { Event } from '../core/events.ts';
import type { ToolOutput } from '../core/tool.ts';

const WHOLE_JOB =
  'Not started: that is your whole job, and a helper is for a part. Do it yourself, with your other tools.';
const NO_JOB = 'Not started: that is no job for a helper. Use your other tools.';
/** A shorter prompt may be in the runner's words by chance. */
const SHORTEST_ECHO = 15;

const plain = (text: string): string => text.toLowerCase().replace(/\b(the|this)\b|[\s.]/g, '');

/** Judges the prompts that the main agent writes for plain helpers. */
export class HelperPrompts {
  #job = '';
  #system = '';
  #lastTold = '';
  #handedOn = 0;

  readonly onEvent = (event: Event): void => {
    if (!('agent' in event) || event.agent !== 'main') return;
    if (event.type === 'agent_started') this.#system = event.system;
    if (event.type === 'message' && event.kind === 'prompt') this.#job = event.text;
    // Feedback from a check does not start with a bracket, and may well hold a job.
    if (event.type === 'message' && event.kind !== 'notice' && event.text.startsWith('[')) this.#lastTold = event.text;
  };

  /** The refusal of a prompt that is no part of the job. A capable model gets one at most, and keeps its helpers. */
  refuse(prompt: string): ToolOutput | undefined {
    const words = plain(prompt);
    if (words === plain(this.#job)) return { text: WHOLE_JOB, is_error: true, withdrawsTool: ++this.#handedOn > 1 };
    const isEcho = words.length >= SHORTEST_ECHO && plain(`${this.#system} ${this.#lastTold}`).includes(words);
    return isEcho ? { text: NO_JOB, is_error: true, withdrawsTool: true } : undefined;
  }
}
