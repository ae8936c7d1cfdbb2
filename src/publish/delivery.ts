import { createHash } from 'node:crypto';
import { UsageError } from '../core/errors.ts';
import { type CiEvent, readCiEvent } from '../forges/ci-event.ts';
import { findForge } from '../forges/find-forge.ts';
import type { Forge, Target } from '../forges/forge.ts';
import type { Environment, Settings } from '../settings/settings.ts';

export type Choices = Partial<Pick<Settings, 'number' | 'key' | 'commit' | 'base' | 'dryRun' | 'allowCiChanges'>>;

export interface DeliverySetup {
  env: Environment;
  choices: Choices;
  /** The ID of the mention that the run answers, which gets a comment of its own. */
  replyTo?: number;
  signal: AbortSignal;
  say(line: string): void;
  warn(text: string): void;
}

/** The forge, and where on it this job belongs. Nothing in it comes from a run. */
export interface Delivery extends DeliverySetup {
  forge: Forge;
  event: CiEvent;
  target: Target | undefined;
  /** The head that the pull request had when the work began, where a flag or the event tells. */
  head: string | undefined;
  /** Every write goes through this. A dry run shows `text` and does nothing. */
  write<Result>(what: string, text: string, action: () => Promise<Result>): Promise<Result | undefined>;
}

/** Something that could not be delivered. The message says why, and what to do. */
export class Undelivered extends Error {}

/** Gives a function that asks once for each set of arguments. */
function remembered<Args extends string[], Result>(ask: (...args: Args) => Result): (...args: Args) => Result {
  const answers = new Map<string, Result>();
  return (...args) => {
    const answer = answers.get(args.join()) ?? ask(...args);
    answers.set(args.join(), answer);
    return answer;
  };
}

export function openDelivery(setup: DeliverySetup): Delivery {
  const { env, choices, signal, say } = setup;
  const forge = findForge(env, signal);
  const event = readCiEvent(env);
  const { number, commit } = choices;
  const isOfEvent = number === undefined || number === event.target?.number;
  return {
    ...setup,
    forge: { ...forge, ownLogin: remembered(forge.ownLogin), canWrite: remembered(forge.canWrite) },
    event,
    target: isOfEvent ? event.target : { number, isPull: true },
    head: commit ?? (isOfEvent && event.target ? event.head : undefined),
    async write<Result>(what: string, text: string, action: () => Promise<Result>): Promise<Result | undefined> {
      if (choices.dryRun) return void say(`Would ${what}${text ? `:\n\n${text}\n` : '.'}`);
      const result = await action();
      say(`Done: ${what}.`);
      return result;
    },
  };
}

export function needTarget({ target }: Delivery, flag: string): Target {
  if (target) return target;
  throw new UsageError(`${flag} has nowhere to go, since this event has no pull request or issue. Give --number.`);
}

export function needPullNumber(delivery: Delivery, flag: string): number {
  const { number, isPull } = needTarget(delivery, flag);
  if (isPull) return number;
  throw new UsageError(`${flag} needs a pull request, and #${number} is an issue.`);
}

export const digest = (parts: unknown[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

/** Stands for this job of this workflow. `more` tells apart what one job keeps several of. */
export function jobId({ event, choices }: Delivery, ...more: unknown[]): string {
  return digest([event.workflow, event.job, choices.key ?? '', ...more]);
}

/** It leaves out the job, since one job reads a review's threads and another may write them. */
export const reviewId = ({ event, choices }: Delivery): string => digest([event.workflow, choices.key ?? '']);
