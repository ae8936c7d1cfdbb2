import fs from 'node:fs';
import path from 'node:path';
import type { Git } from '../git/git.ts';
import { createPacer, removeTree } from '../git/mirror.ts';
import { createCopy, type Original } from '../git/private-copy.ts';

/** A job needs room beside its copy, for its logs and for what it builds. */
const ROOM_FACTOR = 1.25;

interface CopySetup {
  git: Git;
  original: Original;
  /** The top of the user's working tree. */
  root: string;
  scratch: string;
  signal: AbortSignal;
}

/** The copy of the tree in which one lane's jobs work, one after another. */
export class LaneCopy {
  readonly #setup: CopySetup;
  #made: { root: string; refresh(signal: AbortSignal): Promise<void> } | undefined;
  #isFresh = false;

  constructor(setup: CopySetup) {
    this.#setup = setup;
  }

  get exists(): boolean {
    return this.#made !== undefined;
  }

  hasRoom(): boolean {
    const { bavail, bsize, blocks } = fs.statfsSync(this.#setup.scratch);
    return blocks === 0 || bavail * bsize > this.#setup.original.bytes * ROOM_FACTOR;
  }

  /** Makes it the same as the original, and gives its top. One that fails halfway gives its space back. */
  async prepare(): Promise<string> {
    const { git, original, root, scratch, signal } = this.#setup;
    if (!this.#made) {
      // Some tools name a project after its folder.
      const folder = path.join(fs.mkdtempSync(path.join(scratch, 'copy-')), path.basename(root) || 'root');
      this.#made = { root: folder, refresh: createCopy(git, original, folder) };
    }
    const made = this.#made;
    try {
      if (!this.#isFresh) await made.refresh(signal);
    } catch (error) {
      this.abandon();
      if (!signal.aborted) await removeTree(Buffer.from(path.dirname(made.root)), createPacer(signal));
      throw error;
    }
    this.#isFresh = true;
    return made.root;
  }

  /** Like `prepare`, for a job that is about to change it. */
  async take(): Promise<string> {
    const root = await this.prepare();
    this.#isFresh = false;
    return root;
  }

  /** The next job gets a new one. */
  abandon(): void {
    [this.#made, this.#isFresh] = [undefined, false];
  }

  /** Moves it to a place that outlasts the batch. */
  async moveTo(folder: string): Promise<void> {
    const root = this.#made?.root ?? '';
    this.abandon();
    await fs.promises
      .rename(root, folder)
      .catch(() => fs.promises.cp(root, folder, { recursive: true, verbatimSymlinks: true }));
  }
}
