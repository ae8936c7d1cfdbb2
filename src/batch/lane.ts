import fs from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { endingOf, RunError } from '../core/errors.ts';
import { outcome } from '../core/outcome.ts';
import type { Ending } from '../core/status.ts';
import { pin } from '../disk/output-file.ts';
import { pathFrom } from '../disk/real-path.ts';
import { createCopy } from '../git/private-copy.ts';
import type { Ticket } from '../processes/batch-link.ts';
import { suddenEnding } from '../processes/own-command.ts';
import { readStoredRun } from '../reports/stored/stored-run.ts';
import { rewriteReports } from '../reports/write-reports.ts';
import { type Environment, loadSettings, type RawOptions } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import { JOB_FILES, writeJobRecord } from '../workspace/batch-folder.ts';
import { TRANSCRIPT_FILE } from '../workspace/workspace.ts';
import { INPUT_KEYS, isInlineJson } from './check-jobs.ts';
import { OUTPUT_KEYS } from './job.ts';
import { type JobEnd, runJobProcess } from './job-process.ts';
import type { BatchContext, Plan, PlannedJob } from './plan.ts';

export interface LaneSetup extends BatchContext {
  plan: Plan;
  mask: Mask;
  ticket: Ticket;
  ledger: number;
  watchdog(): Writable | undefined;
}

/** As in a git hook. They would lead a job's git back to the user's repository. */
const GIT_PLACES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX)$/;

/** Runs one job after another, each in a fresh copy of the tree. A batch has as many lanes as jobs at work at once. */
export class Lane {
  readonly #setup: LaneSetup;
  #copy: { root: string; refresh(signal: AbortSignal): Promise<void> } | undefined;

  constructor(setup: LaneSetup) {
    this.#setup = setup;
  }

  /** However the job ends, its folder then tells how. */
  async run(planned: PlannedJob): Promise<void> {
    const { key, from } = planned;
    try {
      await writeJobRecord(from, { key });
      await this.#work(planned);
    } catch (error) {
      const { reason, ...ending } = endingOf(error);
      await writeJobRecord(from, { key, ending: { ...ending, reason: this.#setup.mask.hide(reason) } });
    }
  }

  async #work({ job, from }: PlannedJob): Promise<void> {
    const { plan, scratch, ticket, ledger, signal, settings: batch } = this.#setup;
    const cwd = await this.#enter();
    const inherited = Object.entries(process.env).filter(([name]) => !plan.original || !GIT_PLACES.test(name));
    const env: Environment = { ...Object.fromEntries(inherited), PWD: cwd, BOLDCREATE_HOME: batch.home };
    const settings = { ...(await loadSettings(job.flags, { cwd: batch.cwd, env })), cwd };
    if (job.setup.length > 0) {
      settings.origin = batch.cwd;
      const place = { settings, signal, workspace: path.join(scratch, `setup-${ticket.lane}`) };
      await (await import('./setup.ts')).runSetup(job.setup, { ...place, log: path.join(from, JOB_FILES.setup) });
    }
    const promptFile = path.join(scratch, `prompt-${ticket.lane}.txt`);
    const patch = path.join(from, JOB_FILES.patch);
    fs.writeFileSync(promptFile, job.prompt);
    const own = { promptFile: [promptFile], outputDir: [from], ...(plan.original && { patch: [patch] }) };
    const flags = { ...plan.shared, ...this.#withPaths(job.flags), ...own };
    const watchdog = this.#setup.watchdog();
    const exit = await runJobProcess({
      flags,
      cwd,
      env,
      folder: from,
      ticket,
      ledger,
      watchdog,
      timeoutMs: settings.timeout,
      signal,
    });
    if (settings.patch && fs.existsSync(patch)) fs.copyFileSync(patch, settings.patch);
    // What a killed job started may write for a moment more, so its copy is not used again.
    if (exit.signal) this.#copy = undefined;
    const ending = await this.#explain(exit, from);
    if (ending) throw new RunError(ending);
  }

  /** Gives the job's working folder. */
  async #enter(): Promise<string> {
    const { plan, root, scratch, settings, signal } = this.#setup;
    if (!plan.original || !root) return settings.cwd;
    if (!this.#copy) {
      // Some tools name a project after its folder.
      const folder = path.join(fs.mkdtempSync(path.join(scratch, 'copy-')), path.basename(root) || 'root');
      this.#copy = { root: folder, refresh: createCopy(this.#setup.git, plan.original, folder) };
    }
    const copy = this.#copy;
    this.#copy = undefined;
    await copy.refresh(signal);
    this.#copy = copy;
    const cwd = path.join(copy.root, pathFrom(root, settings.cwd) ?? '');
    fs.mkdirSync(cwd, { recursive: true });
    return cwd;
  }

  /** A path means what it would in the user's folder. An input is the copy's where that has it, as after setup. */
  #withPaths(flags: RawOptions): RawOptions {
    const inCopy = (text: string): string => {
      const inside = this.#setup.root && pathFrom(this.#setup.root, path.resolve(text));
      const copied = this.#copy && inside !== undefined && path.join(this.#copy.root, inside);
      return copied && fs.existsSync(copied) ? copied : path.resolve(text);
    };
    const placed = { ...flags };
    for (const key of INPUT_KEYS) placed[key] &&= flags[key]?.map((text) => (isInlineJson(text) ? text : inCopy(text)));
    for (const key of [...OUTPUT_KEYS, 'dotenv', 'resume', 'replay'] as const) {
      const isId = (text: string): boolean => (key === 'resume' || key === 'replay') && !fs.existsSync(text);
      placed[key] &&= flags[key]?.map((text) => (isId(text) ? text : path.resolve(text)));
    }
    return placed;
  }

  /** The ending of a job whose exported transcript does not tell it. What such a job left in its workspace is fetched. */
  async #explain({ workspace, ending, ...exit }: JobEnd, from: string): Promise<Ending | undefined> {
    const { mask, signal } = this.#setup;
    const hasTranscript = (folder: string): boolean => fs.existsSync(path.join(folder, TRANSCRIPT_FILE));
    if (workspace && !hasTranscript(from) && hasTranscript(workspace)) {
      const { run, source } = readStoredRun(workspace, mask);
      await rewriteReports(run, { outputDir: pin(from) }, { ...source, isHurried: () => signal.aborted });
    }
    if (!ending) return signal.aborted ? endingOf(signal.reason) : suddenEnding(exit);
    return hasTranscript(from) && outcome(readStoredRun(from, mask).run).status === ending.status ? undefined : ending;
  }
}
