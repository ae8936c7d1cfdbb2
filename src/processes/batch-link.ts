// What ties a job to the batch that started it: a lifeline, and a ledger of what all jobs have spent.
import fs from 'node:fs';
import net from 'node:net';
import { RunError } from '../core/errors.ts';
import type { Event } from '../core/events.ts';
import type { Run } from '../core/run.ts';
import type { Ending } from '../core/status.ts';
import type { Environment } from '../settings/settings.ts';
import { watchForEndings } from './endings.ts';

/** The descriptors that a job inherits. Node marks them close-on-exec, so no command does. */
export const LIFELINE = 3;
const LEDGER = 4;

export interface Ticket {
  /** The job's line of the ledger, which no other job writes meanwhile. */
  lane: number;
  lanes: number;
  budgetUsd?: number;
  /** The working folder of the batch. */
  origin: string;
}

/** What a job tells its batch, as JSON lines on the lifeline. */
export interface JobNews {
  workspace?: string;
  ending?: Ending;
  /** Its work is over, and it is saving it, which may go on past its time limit. */
  isSaving?: boolean;
}

export interface BatchLink extends Pick<Ticket, 'origin'> {
  onEvent(event: Event, run: Run): void;
  tell(news: JobNews): void;
  /** Asks for the time to write a patch of any size. The signal is aborted by any ending but the time limit. */
  askForOvertime(): AbortSignal;
  /** The limit that forbids another request. */
  checkBudget(): Ending | undefined;
}

/** The ledger is a file with one number for each lane: the dollars that its jobs have spent so far. */
function readLedger(descriptor: number, lanes: number): Float64Array {
  const amounts = new Float64Array(lanes);
  fs.readSync(descriptor, amounts, 0, amounts.byteLength, 0);
  return amounts;
}

export function checkLedger(
  descriptor: number,
  { lanes, budgetUsd }: Pick<Ticket, 'lanes' | 'budgetUsd'>,
): Ending | undefined {
  if (budgetUsd === undefined || readLedger(descriptor, lanes).reduce((sum, usd) => sum + usd) < budgetUsd) return;
  const reason = `The batch's budget of $${Number(budgetUsd.toPrecision(6))} was spent before the job was done; raise --max-budget-usd, and add --skip-done.`;
  return { status: 'incomplete', limit: 'budget', reason };
}

/** The job's side. However the batch dies, the job ends as on a hang-up: it stops its tasks and writes its reports. */
export function joinBatch(env: Environment, ending: AbortController): BatchLink {
  const ticket: Ticket = JSON.parse(env.BOLDCREATE_BATCH_TICKET ?? '');
  // A run that the agent starts is no job of this batch.
  delete env.BOLDCREATE_BATCH_TICKET;
  const orphaned = new RunError({ status: 'interrupted', signal: 'SIGHUP', reason: 'The batch was killed.' });
  const lifeline = new net.Socket({ fd: LIFELINE });
  // The time limit may have used up `ending`.
  const interruption = new AbortController();
  watchForEndings(interruption);
  for (const name of ['end', 'error']) {
    lifeline.on(name, () => ending.abort(orphaned)).on(name, () => interruption.abort(orphaned));
  }
  lifeline.resume().unref();
  const spentBefore = readLedger(LEDGER, ticket.lanes)[ticket.lane] ?? 0;
  const tell = (news: JobNews): void => void lifeline.write(`${JSON.stringify(news)}\n`);
  return {
    origin: ticket.origin,
    tell,
    onEvent(event, run): void {
      // So that the batch can fetch the evidence of a job that is killed.
      if (event.type === 'run_started') tell({ workspace: event.workspace });
      if (event.type !== 'reply') return;
      const amount = Float64Array.of(spentBefore + run.pricedUsd + run.assumedUsd);
      fs.writeSync(LEDGER, amount, 0, amount.byteLength, ticket.lane * amount.byteLength);
    },
    askForOvertime(): AbortSignal {
      tell({ isSaving: true });
      return interruption.signal;
    },
    checkBudget: () => checkLedger(LEDGER, ticket),
  };
}
