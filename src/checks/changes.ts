import fs from 'node:fs';
import type { Event } from '../core/events.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { isWithin, pathFrom, realPath } from '../disk/real-path.ts';
import { findIgnored, watchTree } from '../git/changed-files.ts';
import type { Settings } from '../settings/settings.ts';
import type { CheckDeps } from './contract.ts';
import { findOwnOutputs } from './own-outputs.ts';

/** A tree that git cannot go through in this time is left unknown, so that the job does not wait on it. */
const PATIENCE_MS = 15_000;

type ListChanged = (signal: AbortSignal) => Promise<string[]>;

/** Keeps `run.changedFiles` true. A run that only reads costs it nothing. */
export class ChangeTracker {
  readonly #settings: Settings;
  readonly #deps: Pick<CheckDeps, 'emit' | 'workspace' | 'signal'>;
  readonly #root: string | undefined;
  /** The real paths of what Write and Edit changed, which git may not follow. */
  readonly #written = new Set<string>();
  #watching: Promise<ListChanged | undefined> | undefined;
  #hasRunCommand = false;
  #isStale = true;

  constructor(settings: Settings, deps: Pick<CheckDeps, 'emit' | 'workspace' | 'signal'>) {
    this.#settings = settings;
    this.#deps = deps;
    this.#root = findRepositoryRoot(settings.cwd);
  }

  /** Notes the starting state, the first time. */
  readonly beforeChange = (): Promise<unknown> => {
    this.#isStale = true;
    this.#watching ??= this.#root
      ? watchTree(this.#root, this.#limit()).catch(() => undefined)
      : Promise.resolve(undefined);
    return this.#watching;
  };

  onEvent(event: Event): void {
    if (event.type === 'tool_result' && event.wrote) this.#written.add(realPath(event.wrote));
    if (event.type === 'task_started' && event.kind === 'command') this.#hasRunCommand = true;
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
      this.#root ? findIgnored(this.#root, inside, this.#limit()).catch(() => []) : inside,
    ]);
    const files = listed ? [...new Set([...listed, ...ignored])].sort() : null;
    const unpatchable = this.#settings.patch ? [...ignored, ...outside] : undefined;
    this.#deps.emit({ type: 'files_changed', files, unpatchable });
  }

  async #list(): Promise<string[] | undefined> {
    if (!this.#watching || !(this.#root || this.#hasRunCommand)) return [];
    const isOwnOutput = findOwnOutputs(this.#settings, this.#deps.workspace);
    const listed = await (await this.#watching)?.(this.#limit());
    return listed?.filter((file) => !isOwnOutput(`${this.#root}/${file}`));
  }

  #limit(): AbortSignal {
    return AbortSignal.any([this.#deps.signal, AbortSignal.timeout(PATIENCE_MS)]);
  }
}
