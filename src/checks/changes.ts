import fs from 'node:fs';
import type { RunContext } from '../agent/capability.ts';
import type { Event } from '../core/events.ts';
import { waitFor } from '../core/time.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { isWithin, pathFrom, realPath } from '../disk/real-path.ts';
import { findIgnored, watchTree } from '../git/changed-files.ts';
import type { Settings } from '../settings/settings.ts';
import { findOwnOutputs } from './own-outputs.ts';

/** A tree that git cannot go through in this time is left unknown, so that the job does not wait on it. */
const PATIENCE_MS = 15_000;

type Deps = Pick<RunContext, 'emit' | 'workspace' | 'signal' | 'git'>;
type ListChanged = (signal: AbortSignal) => Promise<string[]>;

/** Keeps `run.changedFiles` true. A run that only reads costs it nothing. */
export class ChangeTracker {
  readonly #settings: Settings;
  readonly #deps: Deps;
  readonly #root: string | undefined;
  /** The real paths of what Write and Edit changed, which git may not follow. */
  readonly #written = new Set<string>();
  #watching: Promise<ListChanged | undefined> | undefined;
  /** Whether anything but Write and Edit may have changed a file. */
  #hasOtherWriter = false;
  #isStale = true;

  constructor(settings: Settings, deps: Deps) {
    this.#settings = settings;
    this.#deps = deps;
    this.#root = findRepositoryRoot(settings.cwd);
  }

  /** Notes the starting state, the first time. */
  readonly beforeChange = (isFileTool = false): Promise<unknown> => {
    const [root, { git }] = [this.#root, this.#deps];
    this.#hasOtherWriter ||= !isFileTool;
    this.#isStale = true;
    this.#watching ??= root
      ? this.#withTimeout((signal) => watchTree(git, root, signal)).catch(() => undefined)
      : Promise.resolve(undefined);
    return this.#watching;
  };

  onEvent(event: Event): void {
    if (event.type === 'tool_result' && event.wrote) this.#written.add(realPath(event.wrote));
    if (event.type === 'task_ended' || event.type === 'check') this.#isStale = true;
  }

  /** Records the files that have changed, if anything may have since the last time. */
  async update(): Promise<void> {
    if (!this.#isStale) return;
    this.#isStale = false;
    const base = this.#root ?? this.#settings.cwd;
    const written = [...this.#written].filter((file) => fs.existsSync(file) && !isWithin(this.#deps.workspace, file));
    const inside = written.flatMap((file) => pathFrom(base, file) ?? []);
    const outside = written.filter((file) => !isWithin(base, file) || isWithin(`${base}/.git`, file));
    const [listed, ignored] = await Promise.all([
      this.#list().catch(() => undefined),
      this.#root
        ? this.#withTimeout((signal) => findIgnored(this.#deps.git, base, inside, signal)).catch(() => [])
        : inside,
    ]);
    const files = listed ? [...new Set([...listed, ...ignored])].sort() : null;
    const unpatchable = this.#settings.patch ? [...ignored, ...outside] : undefined;
    this.#deps.emit({ type: 'files_changed', files, unpatchable });
  }

  async #list(): Promise<string[] | undefined> {
    if (!this.#watching || !(this.#root || this.#hasOtherWriter)) return [];
    const isOwnOutput = findOwnOutputs(this.#settings, this.#deps.workspace);
    const list = await this.#watching;
    const listed = list && (await this.#withTimeout(list));
    return listed?.filter((file) => !isOwnOutput(`${this.#root}/${file}`));
  }

  #withTimeout<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const limit = new AbortController();
    const working = work(limit.signal);
    void waitFor(working, PATIENCE_MS, this.#deps.signal).then(() => limit.abort());
    return working;
  }
}
