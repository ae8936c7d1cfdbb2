import fs from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import { endingOf } from '../core/errors.ts';
import type { Ending } from '../core/status.ts';
import { checkLedger } from '../processes/batch-link.ts';
import { type MergedJob, readJob } from '../reports/merge/merged.ts';
import { discardJob } from '../workspace/batch-folder.ts';
import { discardPrevious } from './earlier-results.ts';
import { Lane, type LaneSetup } from './lane.ts';
import { watchModel } from './model-faults.ts';
import type { PlannedJob } from './plan.ts';
import type { Progress } from './progress.ts';

const NO_ROOM = 'The disk has no room for another copy of the tree, so fewer jobs are at work at once.';

export interface Ran {
  jobs: MergedJob[];
  /** Why some jobs never started. */
  unstarted: Ending | undefined;
}

/** Runs the plan. Once there is a reason to stop, jobs at work go on to their own end, and no other starts. */
export async function runJobs(setup: Omit<LaneSetup, 'ticket' | 'ledger'>, progress: Progress): Promise<Ran> {
  const { plan, mask, signal, scratch, settings } = setup;
  const ledger = fs.openSync(path.join(scratch, 'ledger'), 'w+');
  const terms = { lanes: Math.max(1, Math.min(settings.concurrency, plan.jobs.length)), budgetUsd: plan.budgetUsd };
  const idle = Array.from(
    { length: terms.lanes },
    (_, lane) => new Lane({ ...setup, ledger, ticket: { ...terms, lane, origin: settings.cwd } }),
  );
  const isModelUseless = watchModel();
  let stop: Ending | undefined;

  const limit = pLimit(terms.lanes);
  const oneCopyAtATime = pLimit(1);
  let copies = 0;

  /** Undefined where the lane is closed for want of room, which leaves the queue to the lanes that have a copy. */
  async function takeLane(): Promise<Lane | undefined> {
    const lane = idle.pop() as Lane;
    if (!lane.needsCopy) return lane;
    return oneCopyAtATime(async () => {
      const isSpare = copies > 0 && limit.concurrency > 1;
      if (await lane.makeCopy(isSpare)) copies++;
      else if (isSpare) {
        if (limit.concurrency-- === terms.lanes) progress.warn(NO_ROOM);
        return undefined;
      }
      return lane;
    });
  }

  async function runOne(planned: PlannedJob): Promise<MergedJob | undefined> {
    const { job: _, key: __, ...place } = planned;
    if (!place.wasSkipped) {
      stop ??= signal.aborted ? endingOf(signal.reason) : checkLedger(ledger, terms);
      if (stop) return readJob({ ...place, unstarted: stop }, mask, plan.jobs.length);
      const lane = await takeLane();
      if (!lane) return undefined;
      progress.onStart(place.name);
      // Where not even a job's ending can be written, as on a full disk, the next job would fare no better.
      await lane.run(planned).catch((error) => {
        stop ??= endingOf(error);
      });
      idle.push(lane);
    }
    const ended = readJob({ ...place, unstarted: stop }, mask, plan.jobs.length);
    if (ended.hasFinished) discardPrevious(place.from);
    if (isModelUseless(ended.ending)) {
      stop ??= { status: 'incomplete', reason: `Not run, because of a lasting model fault in ${place.name}.` };
    }
    progress.onEnd(ended);
    return ended;
  }

  const queue = async (planned: PlannedJob): Promise<MergedJob> => (await limit(runOne, planned)) ?? queue(planned);
  const jobs = await Promise.all(plan.jobs.map(queue));
  fs.closeSync(ledger);
  for (const folder of jobs.every(({ hasFinished }) => hasFinished) ? plan.dropped : []) {
    discardPrevious(folder);
    discardJob(folder);
  }
  return { jobs, unstarted: stop };
}
