import type { ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import type { Options } from 'execa';
import type { Contained, Exit, Spawn, SpawnOptions } from '../core/spawn.ts';
import type { Environment } from '../settings/settings.ts';
import { findProgram, findShell, type Shell } from './find-shell.ts';
import { explainSpawnError } from './shortages.ts';
import { type Slot, Slots } from './slots.ts';
import { GRACE_MS, signal, sweep } from './sweep.ts';
import { type ClaimedRange, claimRange, type TagRange, tagCommand } from './tags.ts';
import { Watchdog, type WatchdogSetup } from './watchdog.ts';

const GROUP_POLL_MS = 1000;
const ENDING = 'the run is ending, so nothing more can start';

/** What the first child needs. A run that starts none pays for none of it. */
interface Launcher {
  launch: WatchdogSetup['launch'];
  tags: ClaimedRange | undefined;
  slots: Slots | undefined;
  watchdog: Watchdog;
}

/** A child and all that it started. `group` is gone once the group is empty, since its ID may then pass to a stranger. */
interface Family {
  slot: Slot;
  group: number | undefined;
  stopping?: Promise<unknown>;
}

/** Starts every process of a run, each in a session of its own, and sees to it that none outlives the run. */
export class Containment {
  readonly env: Environment;
  readonly shell: Shell;
  /** A private folder for pipes and scripts, which is deleted however the run ends. */
  readonly scratch: string;
  /** No grace period lasts beyond this moment, by `performance.now()`. */
  killBy = Infinity;
  readonly #families = new Set<Family>();
  #launcher: Promise<Launcher> | undefined;
  #endingWork: Promise<number[]> | undefined;
  #closing: Promise<void> | undefined;
  #hasLateChild = false;

  constructor(env: Environment, scratch: string) {
    this.env = env;
    this.shell = findShell(env);
    this.scratch = scratch;
  }

  readonly spawn: Spawn = (argv, options) => this.spawnShell(this.#through(argv), options);

  /** For the runner's own programs, such as git, which it still needs once the work has been ended. */
  readonly spawnOwn: Spawn = (argv, options) => this.spawnShell(this.#through(argv), options, true);

  /** Starts a shell whose first line must be `enter`. That spares the extra process that `spawn` needs. */
  async spawnShell(argvFor: (enter: string) => string[], options: SpawnOptions, isOwn = false): Promise<Contained> {
    const { launch, slots, watchdog } = await this.prepare();
    if (this.#closing || (this.#endingWork && !isOwn)) throw new Error(ENDING);
    this.#hasLateChild ||= this.#endingWork !== undefined;
    const slot = slots?.take() ?? { tags: undefined, isRunning: true };
    const lifeline = slots && watchdog.lifeline;
    const [file = '', ...args] = argvFor(slots ? `${tagCommand(slot.tags ?? slots.common)}; exec 3>&-` : ':');
    const subprocess = launch(file, args, {
      ...options,
      stdio: [...options.stdio, ...(lifeline ? [lifeline] : [])] as Options['stdio'],
      extendEnv: false,
      detached: process.platform !== 'win32',
      windowsHide: true,
      buffer: false,
      reject: false,
    });
    if (subprocess.pid === undefined) {
      slot.isRunning = false;
      throw explainSpawnError((await subprocess).cause, options.cwd);
    }
    const family: Family = { slot, group: subprocess.pid };
    this.#families.add(family);
    watchdog.watch(this.#groups());
    const child = subprocess as ChildProcess;
    return { child, exited: this.#follow(child, family, watchdog), stop: this.#stop.bind(this, family) };
  }

  /** Gets ready for the first child. It may be called early, while the model thinks. */
  prepare(): Promise<Launcher> {
    if (this.#closing) return Promise.reject(new Error(ENDING));
    this.#launcher ??= import('execa').then(async ({ execa: launch }) => {
      fs.mkdirSync(this.scratch, { recursive: true, mode: 0o700 });
      const tags = await claimRange();
      const shell = fs.existsSync('/bin/sh') ? '/bin/sh' : this.shell.path;
      const watchdog = new Watchdog({ launch, shell, tags, scratch: this.scratch, env: this.env });
      return { launch, tags, slots: tags && new Slots(tags), watchdog };
    });
    return this.#launcher;
  }

  /** Ends every process. Returns the pids that could not be ended. */
  endWork(): Promise<number[]> {
    this.#endingWork ??= this.#sweepAll();
    return this.#endingWork;
  }

  /** Ends what is left, and gives back the watchdog, the tags and the scratch folder. */
  close(): Promise<void> {
    this.#closing ??= this.endWork().then(async () => {
      if (this.#hasLateChild) await this.#sweepAll();
      const launcher = await this.#launcher?.catch(() => undefined);
      launcher?.watchdog.dismiss();
      launcher?.tags?.release();
      if (launcher) fs.rmSync(this.scratch, { recursive: true, force: true });
    });
    return this.#closing;
  }

  #through(argv: string[]): (enter: string) => string[] {
    return (enter): string[] => [this.shell.path, '-c', `${enter}; exec "$@"`, 'boldcreate', ...argv];
  }

  async #sweepAll(): Promise<number[]> {
    const launcher = await this.#launcher?.catch(() => undefined);
    return launcher ? this.#sweep([...this.#families], launcher.tags, launcher.watchdog.pid) : [];
  }

  #groups(families: Iterable<Family> = this.#families): number[] {
    return [...families].flatMap(({ group }) => group ?? []);
  }

  #follow(child: ChildProcess, family: Family, watchdog: Watchdog): Promise<Exit> {
    const forgetOnceEmpty = (): void => {
      if (family.group && signal(-family.group, 0)) {
        setTimeout(forgetOnceEmpty, GROUP_POLL_MS).unref();
        return;
      }
      family.group = undefined;
      this.#families.delete(family);
      watchdog.watch(this.#groups());
    };
    return new Promise((resolve) => {
      child.once('exit', (code, endedBy) => {
        family.slot.isRunning = false;
        forgetOnceEmpty();
        resolve({ code, signal: endedBy });
      });
    });
  }

  async #stop(family: Family): Promise<void> {
    // Many programs take a second TERM as an order to skip their clean-up, so a sweep under way is joined.
    family.stopping ??= this.#endingWork ?? this.#sweep([family], family.slot.tags);
    await family.stopping;
  }

  async #sweep(families: Family[], tags: TagRange | undefined, spare?: number): Promise<number[]> {
    const killAt = Math.min(performance.now() + GRACE_MS, this.killBy);
    if (!tags) await Promise.all(this.#groups(families.filter(({ slot }) => slot.isRunning)).map(this.#stopTree));
    return sweep({ tags, spare, groups: () => this.#groups(families), killAt });
  }

  /** Without tags, only a walk of the tree finds children that left the group. It crashes without its lister. */
  readonly #stopTree = async (pid: number): Promise<void> => {
    const lister = process.platform === 'darwin' ? 'pgrep' : 'ps';
    if (process.platform !== 'win32' && !findProgram(lister, this.env)) return;
    const { default: treeKill } = await import('tree-kill');
    await new Promise((done) => treeKill(pid, 'SIGTERM', done));
  };
}
