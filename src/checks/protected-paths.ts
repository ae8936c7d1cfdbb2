import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { belowHome, pathFrom, realPath } from '../disk/real-path.ts';
import type { Anchors } from '../safety/path-rules.ts';
import { compileGlobs } from '../text/glob.ts';
import { hasWildcard, isBareName, unescapeGlob } from '../text/glob-syntax.ts';

/** One glob. Every path is absolute. */
export interface Rule {
  glob: string;
  bases: string[];
  /** The bases that it names outright, with no wildcard after them. */
  fixedPaths: string[];
  covers(file: string): boolean;
}

/** The globs of --protect. Every path is absolute. */
export interface ProtectedPaths {
  /** The files and folders outside of which nothing is protected. */
  bases: string[];
  covers(file: string): boolean;
  /** Whether anything in the folder could be covered. */
  reaches(folder: string): boolean;
  rules: Rule[];
  /** The globs that start with a !, as they were given. */
  exceptions: string[];
  /** Whether an exception covers the file. */
  releases(file: string): boolean;
}

interface Reading {
  base: string;
  isFixed: boolean;
  covers(file: string): boolean;
}

const ignoresCase = process.platform === 'darwin' || process.platform === 'win32';
const fold = (file: string): string => (ignoresCase ? file.toLowerCase() : file);
const below = (base: string, file: string): string | undefined => pathFrom(fold(base), fold(file));

/** As in approval rules, a bare name counts at any depth, and a leading slash may mean the working folder. */
function readingsOf(glob: string, { cwd, userHome }: Anchors): [folder: string, rest: string][] {
  const inHome = belowHome(glob);
  if (inHome !== undefined) return [[userHome, inHome]];
  if (glob.startsWith('/')) {
    // A wildcard right at the system's root would have every file of the machine read.
    const folders = hasWildcard(glob.split('/')[1] ?? '') || glob === '/' ? [cwd] : [path.resolve('/'), cwd];
    return folders.map((folder) => [folder, glob.slice(1)]);
  }
  const rests = isBareName(glob) ? [glob, `**/${glob}`] : [glob];
  return rests.map((rest) => [cwd, rest]);
}

function compileReading(folder: string, rest: string): Reading[] {
  const steps = rest.split('/').filter(Boolean);
  let base = folder;
  while (steps[0] !== undefined && !hasWildcard(steps[0])) base = path.resolve(base, unescapeGlob(steps.shift() ?? ''));
  const globs = [steps.join('/'), `${steps.join('/')}/**`];
  const isMatch = steps.length > 0 ? compileGlobs(globs, { ignoresCase }) : (): boolean => true;
  const readings = [...new Set([base, realPath(base)])].map((each) => ({
    base: each,
    isFixed: steps.length === 0,
    covers(file: string): boolean {
      const inside = below(each, file);
      return inside === '' || (inside !== undefined && isMatch(inside));
    },
  }));
  // A name that exists also stands for itself, as app/[id] does. It may be a link, or an ignored folder.
  const named = steps[0] && !/[*?]/.test(steps[0]) && path.resolve(base, steps[0]);
  return named && fs.existsSync(named) ? [...readings, ...compileReading(named, steps.slice(1).join('/'))] : readings;
}

function parseGlob(glob: string, anchors: Anchors): Rule {
  if (/[,\n]/.test(glob.replace(/\{.*\}/g, '')) && !fs.existsSync(path.resolve(anchors.cwd, glob))) {
    throw new UsageError(`--protect takes one glob, not the list "${glob}". Repeat the flag for each.`);
  }
  const readings = readingsOf(glob, anchors).flatMap(([folder, rest]) => compileReading(folder, rest));
  return {
    glob,
    bases: readings.map(({ base }) => base),
    fixedPaths: readings.filter(({ isFixed }) => isFixed).map(({ base }) => base),
    covers: (file: string): boolean => readings.some(({ covers }) => covers(file)),
  };
}

/** Globs are from the working folder. A folder stands for all that it holds, and a leading ! makes an exception. */
export function parseProtectedPaths(globs: string[], anchors: Anchors): ProtectedPaths {
  const rules = globs.filter((glob) => !glob.startsWith('!')).map((glob) => parseGlob(glob, anchors));
  const exceptions = globs.filter((glob) => glob.startsWith('!'));
  const released = exceptions.map((glob) => parseGlob(glob.slice(1), anchors));
  const releases = (file: string): boolean => released.some(({ covers }) => covers(file));
  const bases = [...new Set(rules.flatMap((rule) => rule.bases))];
  return {
    bases,
    covers: (file) => rules.some(({ covers }) => covers(file)) && !releases(file),
    reaches: (folder) => bases.some((base) => (below(base, folder) ?? below(folder, base)) !== undefined),
    rules,
    exceptions,
    releases,
  };
}
