import fs from 'node:fs';
import path from 'node:path';
import type { Writable } from 'node:stream';
import { endingOf, isDiskFull, RunError } from '../core/errors.ts';
import { outcome } from '../core/outcome.ts';
import type { Ending } from '../core/status.ts';
import { destination, pin } from '../disk/output-file.ts';
import { pathFrom } from '../disk/real-path.ts';
import { replaceWithCopy } from '../disk/replace-file.ts';
import { makeWayFor } from '../disk/whose-file.ts';
import type { Ticket } from '../processes/batch-link.ts';
import { suddenEnding } from '../processes/own-command.ts';
import { withSecretHashes } from '../reports/stored/secret-hashes.ts';
import { readStoredRun } from '../reports/stored/stored-run.ts';
import { rewriteReports } from '../reports/write-reports.ts';
import { findSecrets } from '../safety/secrets.ts';
import { type Environment, loadSettings, type RawOptions, type Settings } from '../settings/settings.ts';
import { describeFileError } from '../settings/user-files.ts';
import type { Mask } from '../text/mask.ts';
import { IGNORED_FOLDER, JOB_FILES, writeJobRecord } from '../workspace/batch-folder.ts';
import { firstUnused, TRANSCRIPT_FILE } from '../workspace/workspace.ts';
import { INPUT_KEYS, isInlineJson, RUN_KEYS } from './check-jobs.ts';
import { exportIgnoredFiles } from './ignored-files.ts';
import { OUTPUT_KEYS } from './job.ts';
import { type JobEnd, runJobProcess } from './job-process.ts';
import { LaneCopy } from './lane-copy.ts';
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
  readonly #copy: LaneCopy | undefined;
  /** When the batch began to work for the next job. For the first, that takes in the copying of the tree. */
  #since = Math.round(performance.timeOrigin);

  constructor(setup: LaneSetup) {
    const { plan, root } = setup;
    this.#setup = setup;
    this.#copy = plan.original && root ? new LaneCopy({ ...setup, root, original: plan.original }) : undefined;
  }

  get needsCopy(): boolean {
    return this.#copy?.exists === false;
  }

  /** Makes the lane's copy ahead of its job. False where the disk has no room for it; other errors are left to `run`. */
  async makeCopy(isSpare: boolean): Promise<boolean> {
    try {
      if (isSpare && !this.#copy?.hasRoom()) return false;
      await this.#copy?.prepare();
      return true;
    } catch (error) {
      return !isDiskFull(error);
    }
  }

  /** However the job ends, its folder then tells how. */
  async run(planned: PlannedJob): Promise<void> {
    const { key, from } = planned;
    let ending: Ending | undefined;
    try {
      await writeJobRecord(from, { key });
      await this.#work(planned);
    } catch (error) {
      ending = endingOf(error);
      ending = { ...ending, reason: this.#setup.mask.hide(ending.reason) };
    }
    const busy: [number, number] = [this.#since, Date.now()];
    this.#since = busy[1];
    await writeJobRecord(from, { key, busy, ending });
  }

  async #work(planned: PlannedJob): Promise<void> {
    const { job, from } = planned;
    const { plan, root = '', scratch, ticket, ledger, copiesLock, signal, settings: batch } = this.#setup;
    const copy = await this.#copy?.take();
    const cwd = copy ? path.join(copy, pathFrom(root, batch.cwd) ?? '') : batch.cwd;
    fs.mkdirSync(cwd, { recursive: true });
    const inherited = Object.entries(process.env).filter(([name]) => !plan.original || !GIT_PLACES.test(name));
    const env: Environment = { ...Object.fromEntries(inherited), PWD: cwd, BOLDCREATE_HOME: batch.home };
    const settings = { ...(await loadSettings(job.flags, { cwd: batch.cwd, env })), cwd, origin: batch.cwd };
    if (job.setup.length > 0) {
      const place = { settings, signal, workspace: path.join(scratch, `setup-${ticket.lane}`) };
      await (await import('./setup.ts')).runSetup(job.setup, { ...place, log: path.join(from, JOB_FILES.setup) });
    }
    const promptFile = path.join(scratch, `prompt-${ticket.lane}.txt`);
    const patch = path.join(from, JOB_FILES.patch);
    fs.writeFileSync(promptFile, job.prompt);
    const startedAt = fs.statSync(promptFile).ctimeMs;
    const own = { promptFile: [promptFile], outputDir: [from], ...(plan.original && { patch: [patch] }) };
    const flags = { ...plan.shared, ...this.#withPaths(job.flags, copy), ...own };
    const watchdog = this.#setup.watchdog();
    const exit = await runJobProcess({
      flags,
      cwd,
      env,
      folder: from,
      ticket,
      ledger,
      watchdog,
      copiesLock,
      timeoutMs: settings.timeout,
      signal,
    });
    const ending = await this.#explain(exit, from);
    if (copy && exit.workspace) await this.#saveWork(planned, settings, { copy, workspace: exit.workspace, startedAt });
    // What a killed job started may write for a moment more, so its copy is not used again.
    if (exit.signal) this.#copy?.abandon();
    if (ending) throw new RunError(ending);
  }

  /** Takes out of the copy all that the job made, before the next job or the end of the batch destroys it. */
  async #saveWork(
    { name, from }: PlannedJob,
    settings: Settings,
    { copy, workspace, startedAt }: { copy: string; workspace: string; startedAt: number },
  ): Promise<void> {
    const { git, signal, mask } = this.#setup;
    const warn = (text: string): void => this.#setup.warn(mask.hide(`${name}: ${text}`));
    const patch = path.join(from, JOB_FILES.patch);
    if (!fs.existsSync(patch)) {
      const kept = firstUnused((number) => path.join(workspace, `copy-${number}`));
      // The job is red already, and its own ending says more than a failure here would.
      return this.#copy?.moveTo(kept).then(
        () => warn(`It has no patch, so its copy of the tree is kept in ${kept}`),
        (error) => warn(`It has no patch, and its copy of the tree could not be kept: ${describeFileError(error)}.`),
      );
    }
    if (settings.patch) {
      makeWayFor('patch', settings.patch, warn);
      await replaceWithCopy(patch, destination(settings.patch));
    }
    const job = { git, root: copy, workspace, startedAt, isHurried: signal.aborted };
    const findMask = async (): Promise<Mask> => withSecretHashes(workspace, (await findSecrets(settings)).mask);
    const warning = await exportIgnoredFiles(job, path.join(from, IGNORED_FOLDER), findMask);
    if (warning) warn(warning);
  }

  /** A path means what it would in the user's folder. An input is the copy's where that has it, as after setup. */
  #withPaths(flags: RawOptions, copy: string | undefined): RawOptions {
    const inCopy = (text: string): string => {
      const inside = this.#setup.root && pathFrom(this.#setup.root, path.resolve(text));
      const copied = copy && inside !== undefined && path.join(copy, inside);
      return copied && fs.existsSync(copied) ? copied : path.resolve(text);
    };
    const placed = { ...flags };
    for (const key of INPUT_KEYS) placed[key] &&= flags[key]?.map((text) => (isInlineJson(text) ? text : inCopy(text)));
    for (const key of [...OUTPUT_KEYS, 'dotenv', ...RUN_KEYS] as const) {
      const isId = (text: string): boolean => RUN_KEYS.some((each) => each === key) && !fs.existsSync(text);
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
