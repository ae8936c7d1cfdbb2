// The one reader of what a project has set up, in the working tree, at a commit or in the user's home.
import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { entriesOf, pathFrom, realPath, statOf } from '../disk/real-path.ts';
import { decodeUserText, describeFileError, type Warn } from '../settings/user-files.ts';

export const LARGEST_KB = 256;
const DEEPEST = 6;
const MOST_VISITED = 5000;

/** Where a path leads, once links are followed. */
export interface Located {
  real: string;
  isFolder: boolean;
}

/** Files by their absolute paths. */
export interface Store {
  /** Undefined for anything but a file or a folder. */
  locate(file: string): Promise<Located | undefined>;
  list(realFolder: string): Promise<string[]>;
  /** Undefined for a file of more than `limit` bytes. */
  read(realFile: string, limit: number): Promise<Buffer | undefined>;
}

export interface OpenedFile {
  real: string;
  text: string;
}

/** A file that is there, and must not be read. */
export class OutOfBounds extends Error {}

export const disk: Store = {
  async locate(file): Promise<Located | undefined> {
    const stats = statOf(file);
    if (!stats?.isFile() && !stats?.isDirectory()) return undefined;
    return { real: realPath(file), isFolder: stats.isDirectory() };
  },
  list: async (folder) => entriesOf(folder).map(({ name }) => name),
  async read(file, limit): Promise<Buffer | undefined> {
    try {
      return fs.statSync(file).size > limit ? undefined : fs.readFileSync(file);
    } catch (error) {
      throw new UsageError(`Cannot read ${file}: ${describeFileError(error)}.`);
    }
  },
};

/** The checkout is untrusted: no link or import may hand the model the user's files, or the credentials in .git. */
function checkInCheckout(root: string, file: string): void {
  const inside = pathFrom(root, file);
  if (inside === undefined) throw new OutOfBounds('It leads out of the repository.');
  if (/(^|\/)\.(git(\/|$)|boldcreate\/|env(?![^/]*\.(example|sample|template)$))/i.test(inside)) {
    throw new OutOfBounds('It leads to a file that may hold secrets.');
  }
}

export class Source {
  readonly root: string;
  /** The user's own files may link to anywhere. */
  readonly isHome: boolean;
  /** Whether a Read denial covers a path. It binds what a link or an import leads to. */
  isDenied: (file: string) => boolean = () => false;
  readonly #store: Store;
  readonly #warn: Warn;
  readonly #listings = new Map<string, Promise<string[]>>();

  constructor(store: Store, root: string, warn: Warn, isHome = false) {
    this.#warn = warn;
    this.#store = store;
    this.root = root;
    this.isHome = isHome;
  }

  /** The path as messages and prompts give it. */
  name(file: string): string {
    const inside = pathFrom(this.root, file);
    return inside === undefined ? file : `${this.isHome ? '~/' : ''}${inside}`;
  }

  async locate(file: string): Promise<Located | undefined> {
    if (!this.isHome) checkInCheckout(this.root, file);
    const found = await this.#store.locate(file);
    if (found && !this.isHome) checkInCheckout(this.root, found.real);
    return found;
  }

  /** The sorted names in a folder, and none for anything else. */
  list(folder: string): Promise<string[]> {
    const listing =
      this.#listings.get(folder) ??
      this.locate(folder).then(async (found) => (found?.isFolder ? (await this.#store.list(found.real)).sort() : []));
    this.#listings.set(folder, listing);
    return listing;
  }

  /** The paths in a folder that have this name, in any case. */
  async find(folder: string, name: string): Promise<string[]> {
    const names = (await this.list(folder)).filter((each) => each.toLowerCase() === name.toLowerCase());
    return names.map((each) => path.join(folder, each));
  }

  /** Undefined where there is no such file. `isImport` says that another file chose this one. */
  async open(file: string, isImport = false): Promise<OpenedFile | undefined> {
    const found = await this.locate(file);
    if (!found || found.isFolder) return undefined;
    const { real } = found;
    if ((isImport && this.isDenied(file)) || ((isImport || real !== file) && this.isDenied(real))) {
      throw new OutOfBounds('A rule denies reading it.');
    }
    const bytes = await this.#store.read(real, LARGEST_KB * 1024);
    if (!bytes) throw new UsageError(`${this.name(file)} is over ${LARGEST_KB} KB. Shorten it.`);
    return { real, text: await decodeUserText(bytes, this.name(file), this.#warn) };
  }

  /**
   * The files below a folder that `pick` chooses from each listing, nearest first. `pick` also says whether to go
   * deeper. `onError` gets each folder that is left out.
   */
  async walk(
    top: string,
    pick: (names: string[]) => { files: string[]; isLeaf?: boolean },
    onError: (folder: string, error: unknown) => void,
  ): Promise<string[]> {
    const seen = new Set<string>();
    const found: string[] = [];
    const visit = async (folder: string): Promise<string[]> => {
      const place = await this.locate(folder);
      if (!place?.isFolder || seen.has(place.real)) return [];
      if (seen.add(place.real).size > MOST_VISITED) throw new Error(`It is past the limit of ${MOST_VISITED} folders.`);
      const names = await this.list(folder);
      const { files, isLeaf } = pick(names);
      found.push(...files.map((name) => path.join(folder, name)));
      const taken = new Set(files);
      const rest = isLeaf ? [] : names.filter((name) => !taken.has(name) && !/^(\.|node_modules$)/.test(name));
      return rest.map((name) => path.join(folder, name));
    };
    let level = [top];
    for (let depth = 0; depth < DEEPEST && level.length > 0; depth++) {
      const below = level.map((folder) => visit(folder).catch((error) => void onError(folder, error)));
      level = (await Promise.all(below)).flatMap((folders) => folders ?? []);
    }
    const depthOf = (file: string): number => file.split(path.sep).length;
    return found.sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1));
  }
}

/** For `walk`: every Markdown file. */
export const pickMarkdown = (names: string[]): { files: string[] } => ({
  files: names.filter((name) => /^[^.].*\.md$/i.test(name)),
});
