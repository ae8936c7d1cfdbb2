export type Release = () => unknown;

/** Gives back what a run opened, last first. Node 20 has no `AsyncDisposableStack`. */
export class Cleanup {
  readonly #releases: Release[] = [];
  #isOver = false;

  /** What is opened too late, by a start that was given up, is given back at once. */
  readonly add = (release: Release): void => {
    this.#releases.push(release);
    if (this.#isOver) void this.run();
  };

  /** Never rejects: the verdict is in by now, and one failure must not keep the rest open. */
  async run(): Promise<void> {
    this.#isOver = true;
    for (const release of this.#releases.splice(0).reverse())
      await Promise.allSettled([Promise.resolve().then(release)]);
  }
}
