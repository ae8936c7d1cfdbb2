// A guard watches one part of a file, so that the rest of the file stays free.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { statOf } from '../../disk/real-path.ts';
import { type Makefile, parseMakefile } from './makefile.ts';

export interface Part {
  file: string;
  kind: 'file' | 'script' | 'target' | 'phony' | 'variable' | 'goal' | 'make' | 'npmrc' | 'setup';
  name?: string;
  /** Where Make runs, from which it finds included files. */
  folder?: string;
}

export interface Guard extends Part {
  /** Of the part at the start. Missing where the part did not exist, and must not appear. */
  hash?: string;
}

type Json = Record<string, unknown>;

const LARGEST_BYTES = 16 * 2 ** 20;
const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'vitest', 'tap', 'jasmine', 'nyc', 'c8'];
const RUNNER_SECTION = /^(tool[.:])?(pytest|tox|testenv|coverage|nosetests)\b/;

export const asObject = (value: unknown): Json => (value && typeof value === 'object' ? (value as Json) : {});

/** The lines of a TOML or INI file that set up a test runner, whether under its heading or as dotted keys. */
function runnerSections(text: string): string[] {
  let section = '';
  return text.split('\n').flatMap((raw) => {
    const line = raw.trim();
    const heading = /^\[+([\w\s.:"'-]+)\]+\s*([#;].*)?$/.exec(line)?.[1];
    section = heading?.replace(/["'\s]/g, '') ?? section;
    const key = heading ? section : `${section}.${line.replace(/["'\s]/g, '')}`.replace(/^\./, '');
    return /^([#;]|$)/.test(line) || !RUNNER_SECTION.test(key) ? [] : line;
  });
}

/** Reads the files as they are now, each once. */
export class PartReader {
  readonly #makefiles = new Map<string, Makefile>();
  readonly #texts = new Map<string, string | undefined>();

  /** Line ends and a BOM make no difference. Undefined for anything but a file that can be read. */
  readonly text = (file: string): string | undefined => {
    if (!this.#texts.has(file)) this.#texts.set(file, this.#load(file));
    return this.#texts.get(file);
  };

  #load(file: string): string | undefined {
    const stats = statOf(file);
    if (!stats?.isFile()) return undefined;
    if (stats.size > LARGEST_BYTES) return `${stats.size} ${stats.mtimeMs}`;
    try {
      return fs.readFileSync(file, 'utf8').replace(/^\uFEFF|\r(?=\n)/g, '');
    } catch {
      return undefined;
    }
  }

  /** Empty where the file is missing or broken. */
  json(file: string): Json {
    try {
      return asObject(JSON.parse(this.text(file) ?? ''));
    } catch {
      return {};
    }
  }

  makefile(file: string, folder = path.dirname(file)): Makefile {
    const key = `${file}\0${folder}`;
    const makefile = this.#makefiles.get(key) ?? parseMakefile(file, folder, this.text);
    this.#makefiles.set(key, makefile);
    return makefile;
  }

  #setup(file: string): unknown[] {
    if (path.basename(file) !== 'package.json') return runnerSections(this.text(file) ?? '');
    const manifest = this.json(file);
    return RUNNER_KEYS.flatMap((key) => (key in manifest ? [[key, manifest[key]]] : []));
  }

  #content({ file, kind, name = '', folder }: Part): unknown {
    const make = (): Makefile => this.makefile(file, folder);
    const readers: Record<Part['kind'], () => unknown> = {
      file: () => this.text(file),
      script: () => asObject(this.json(file).scripts)[name],
      npmrc: () => this.text(file)?.match(/^\s*(script-shell|node-options|ignore-scripts)\s*=.*/gim) ?? [],
      setup: () => this.#setup(file),
      target: () =>
        make()
          .rulesFor(name)
          .map(({ text }) => text),
      phony: () =>
        make()
          .rulesFor('.PHONY')
          .some(({ prerequisites }) => prerequisites.includes(name)) || undefined,
      variable: () => make().assignments(name),
      goal: () => make().defaultGoal,
      make: () => make().settings,
    };
    return readers[kind]();
  }

  /** Undefined where there is no such part. Only hashes are kept, since a script may hold a secret. */
  hash(part: Part): string | undefined {
    const text = JSON.stringify(this.#content(part)) ?? '[]';
    return text === '[]' ? undefined : createHash('sha256').update(text).digest('base64url');
  }
}

export function describePart({ file, kind, name }: Part, cwd: string): string {
  const shown = path.relative(cwd, file);
  const descriptions: Record<Part['kind'], string> = {
    file: shown,
    script: `the script "${name}" in ${shown}`,
    npmrc: `the script settings in ${shown}`,
    setup: `the test settings in ${shown}`,
    target: `the target "${name}" in ${shown}`,
    phony: `the target "${name}" in ${shown}`,
    variable: `the variable ${name} in ${shown}`,
    goal: `the default target of ${shown}`,
    make: `the shell, flags or exports of ${shown}`,
  };
  return descriptions[kind];
}
