import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { pathFrom } from '../disk/real-path.ts';
import { compilePathRules } from '../safety/path-rules.ts';
import { dropComments, findImports, openImport } from './imports.ts';
import type { Inventory } from './inventory.ts';
import { LARGEST_KB, type OpenedFile, pickMarkdown, type Source } from './source.ts';

const MOST_HOPS = 4;
const MOST_RULES = 1000;
/** For imports, rules and subfolders together. */
const MORE_KB = 512;
/** Their instructions are other people's. */
const DEPENDENCIES = /(^|\/)(node_modules|site-packages|vendor|\.venv|\.git)(\/|$)/;

/** One file's text under its heading. */
export interface Section {
  heading: string;
  text: string;
}

/** A file of `.claude/rules` that holds only for some paths. */
interface PathRule {
  covers(file: string): boolean;
  load(): Promise<Section[]>;
}

/** The folders from `root` down to `folder`. None where that lies outside. */
export function foldersDownTo(root: string, folder: string): string[] {
  const steps = pathFrom(root, folder)?.split('/').filter(Boolean);
  return steps ? [root, ...steps.map((_, at) => path.join(root, ...steps.slice(0, at + 1)))] : [];
}

/** AGENTS.md, CLAUDE.md and `.claude/rules`, with their imports. Each file is read once. */
export class Instructions {
  readonly #source: Source;
  readonly #inventory: Inventory;
  readonly #names: string[];
  readonly #byFolder = new Map<string, Promise<Section[]>>();
  readonly #pathRules: PathRule[] = [];
  /** The real paths and the texts that the system prompt holds. */
  readonly #opening = new Set<string>();
  #isOpening = true;
  #mainBytes = 0;
  #moreBytes = 0;

  constructor(source: Source, inventory: Inventory, readsLocal: boolean) {
    this.#source = source;
    this.#inventory = inventory;
    this.#names = ['AGENTS.md', 'CLAUDE.md', ...(readsLocal ? ['CLAUDE.local.md'] : [])];
  }

  /** For the system prompt: all that holds in `folders`, which go from the root down to the working folder. */
  async open(folders: string[]): Promise<string> {
    const sections: Section[] = [];
    for (const folder of folders) {
      sections.push(...(await this.#readFolder(folder, this.#opening)));
      this.#byFolder.set(folder, Promise.resolve([]));
    }
    this.#isOpening = false;
    const texts = sections.map(({ heading, text }) => `# ${heading}\n\n${text}`);
    return texts.length > 0 ? ["The project's own instructions:", ...texts].join('\n\n') : '';
  }

  /** What holds at a path, besides the system prompt. */
  async at(file: string): Promise<Section[]> {
    const { root } = this.#source;
    const sections: Section[] = [];
    for (const folder of foldersDownTo(root, file)) {
      if (DEPENDENCIES.test(pathFrom(root, folder) ?? '') && !this.#byFolder.has(folder)) break;
      // A path that is no folder yet may become one, and a link out of the repository is none of the project's.
      if (!(await this.#source.locate(folder).catch(() => undefined))?.isFolder) break;
      const read = this.#byFolder.get(folder) ?? this.#readFolder(folder, new Set(this.#opening));
      this.#byFolder.set(folder, read);
      sections.push(...(await read));
    }
    for (const rule of this.#pathRules) if (rule.covers(file)) sections.push(...(await rule.load()));
    return sections;
  }

  async #readFolder(folder: string, seen: Set<string>): Promise<Section[]> {
    const source = this.#source;
    const files = (await Promise.all(this.#names.map((name) => source.find(folder, name)))).flat();
    const claude = path.join(folder, '.claude');
    const hasClaude = (await source.list(folder)).includes('.claude');
    const inClaude = hasClaude ? await source.list(claude).catch((error) => this.#fail(claude, error)) : undefined;
    if (inClaude) files.push(...(await source.find(claude, 'CLAUDE.md')));
    const sections: Section[] = [];
    for (const file of files) {
      const opened = await this.#openMain(file);
      if (opened) sections.push(...(await this.#take(file, opened, seen, this.#isOpening)));
    }
    return inClaude?.includes('rules') ? [...sections, ...(await this.#readRules(folder, seen))] : sections;
  }

  /** A run does not start without the project's main files. */
  async #openMain(file: string): Promise<OpenedFile | undefined> {
    return this.#source.open(file).catch((error) => {
      if (error instanceof UsageError && this.#isOpening) throw error;
      return this.#fail(file, error);
    });
  }

  async #readRules(folder: string, seen: Set<string>): Promise<Section[]> {
    const { parseDocument } = await import('./front-matter.ts');
    const fail = (file: string, error: unknown): undefined => this.#fail(file, error);
    const files = await this.#source.walk(path.join(folder, '.claude/rules'), pickMarkdown, fail);
    for (const file of files.splice(MOST_RULES)) fail(file, `It is past the limit of ${MOST_RULES} rules.`);
    const read = async (file: string): Promise<(OpenedFile & { file: string; globs?: string[] }) | undefined> => {
      const opened = await this.#source.open(file);
      const rule = opened && (await parseDocument(opened.text));
      return rule && { file, real: opened.real, text: rule.body, globs: rule.list('paths', /,/) };
    };
    const sections: Section[] = [];
    for (const rule of await Promise.all(files.map((file) => read(file).catch((error) => fail(file, error))))) {
      if (rule?.globs?.length) await this.#keepForPaths(folder, rule.file, rule, rule.globs);
      else if (rule) sections.push(...(await this.#take(rule.file, rule, seen)));
    }
    return sections;
  }

  async #keepForPaths(folder: string, file: string, rule: OpenedFile, globs: string[]): Promise<void> {
    const asRules = globs.map((glob) => ({ text: glob, tool: 'Read', pattern: glob.replace(/^[/~]+/, './') }));
    const compiling = compilePathRules(asRules, { cwd: folder, userHome: folder });
    const compiled = await compiling.catch((error) => this.#fail(file, error));
    if (!compiled) return;
    let sections: Promise<Section[]> | undefined;
    this.#pathRules.push({
      covers: (touched) => compiled.some((each) => each.covers(touched)),
      load: () => (sections ??= this.#take(file, rule, new Set(this.#opening))),
    });
    this.#inventory.load(this.#source.name(file), `a rule that waits for work on ${globs.join(', ')}`);
  }

  /** A file and its imports, less what has been seen. */
  async #take(file: string, opened: OpenedFile, seen: Set<string>, isMain = false, hops = 0): Promise<Section[]> {
    const heading = this.#source.name(file);
    const text = dropComments(opened.text);
    if (seen.has(opened.real) || seen.has(text)) {
      if (hops === 0) this.#inventory.load(heading, 'the same text as another file, which is given once');
      return [];
    }
    if (!text || !this.#hasRoom(file, Buffer.byteLength(text), isMain)) return [];
    seen.add(opened.real).add(text);
    this.#inventory.load(heading, hops > 0 ? 'an import' : 'instructions');
    const sections = [{ heading, text }];
    const open = async (written: string): Promise<OpenedFile | undefined> => {
      // People often write a path from the root, where it should be from their file.
      const imported = await openImport(this.#source, written, [path.dirname(opened.real), this.#source.root]);
      if (hops < MOST_HOPS || !imported || seen.has(imported.real)) return imported;
      throw new Error(`Imports go ${MOST_HOPS} files deep at most.`);
    };
    for (const written of findImports(text)) {
      const imported = await open(written).catch((error) => this.#inventory.fail(`@${written} in ${heading}`, error));
      if (imported) sections.push(...(await this.#take(imported.real, imported, seen, false, hops + 1)));
    }
    return sections;
  }

  #hasRoom(file: string, bytes: number, isMain: boolean): boolean {
    if (isMain) this.#mainBytes += bytes;
    else if (this.#moreBytes + bytes <= MORE_KB * 1024) this.#moreBytes += bytes;
    else return this.#fail(file, `Imports, rules and subfolders may hold ${MORE_KB} KB together.`) ?? false;
    if (this.#mainBytes <= LARGEST_KB * 1024) return true;
    const name = this.#source.name(file);
    throw new UsageError(`With ${name}, the instructions are over ${LARGEST_KB} KB. Shorten them, or use --bare.`);
  }

  #fail(file: string, error: unknown): undefined {
    return this.#inventory.fail(this.#source.name(file), error);
  }
}
