import path from 'node:path';
import { belowHome, realPath } from '../disk/real-path.ts';
import { escapeGlob, hasWildcard, isBareName, unescapeGlob } from '../text/glob-syntax.ts';
import { PATH_TOOLS, type Rule } from './rules.ts';

export interface PathRule extends Rule {
  /** Whether the rule covers this absolute path, or a folder above it. */
  covers(file: string): boolean;
}

export interface Anchors {
  cwd: string;
  userHome: string;
}

const withSlashes = (file: string): string => (path.sep === '/' ? file : file.replaceAll(path.sep, '/'));

/** The pattern that covers this real path. */
export function patternFor(file: string, cwd: string): string {
  const relative = withSlashes(path.relative(cwd, file));
  const isOutside = relative.split('/')[0] === '..' || path.isAbsolute(relative);
  const pattern = escapeGlob(isOutside ? `/${withSlashes(file)}` : `./${relative}`);
  // Spaces at the end of a pattern are trimmed.
  return pattern.replace(/\s$/, '[$&]');
}

/** Each folder that the pattern may start from, with the rest of it. As in .gitignore, a bare name counts at any depth. */
function readings(pattern: string, { cwd, userHome }: Anchors): [string, string][] {
  const inHome = belowHome(pattern);
  if (inHome !== undefined) return [[userHome, inHome]];
  if (pattern.startsWith('//')) return [['/', pattern.slice(2)]];
  // Claude Code reads one slash as the project's root, and everyone else as the system's.
  if (pattern.startsWith('/')) return ['/', cwd].map((folder) => [folder, pattern.slice(1)]);
  return [[cwd, isBareName(pattern) ? `**/${pattern}` : pattern]];
}

/** The path that a pattern starts with, unescaped, and its names from the first wildcard on. */
function splitAtWildcard(pattern: string): { fixed: string; wild: string[] } {
  const withoutFinalStars = pattern.replace(/(^|\/)\*\*\/?$/, '');
  const names = withoutFinalStars.split('/').filter(Boolean);
  const firstWild = names.findIndex(hasWildcard);
  const end = firstWild === -1 ? names.length : firstWild;
  const escaped = names.slice(0, end).join('/');
  return { fixed: unescapeGlob(escaped), wild: names.slice(end) };
}

function globsOf(pattern: string, anchors: Anchors): string[] {
  return readings(pattern, anchors).flatMap(([folder, rest]) => {
    const { fixed, wild } = splitAtWildcard(rest);
    return [path.resolve(folder, fixed), realPath(fixed, folder)].flatMap((base) => {
      const glob = [escapeGlob(withSlashes(base)).replace(/\/$/, ''), ...wild].join('/');
      return [glob || '/', `${glob}/**`];
    });
  });
}

export async function compilePathRules(rules: Rule[], anchors: Anchors): Promise<PathRule[]> {
  const compile = async (rule: Rule): Promise<PathRule> => {
    if (rule.pattern === undefined) return { ...rule, covers: () => true };
    const { compileGlobs } = await import('../text/glob.ts');
    const ignoresCase = process.platform !== 'linux';
    const matches = compileGlobs([...new Set(globsOf(rule.pattern, anchors))], { ignoresCase });
    return { ...rule, covers: (file) => matches(withSlashes(file)) };
  };
  return Promise.all(rules.filter(({ tool }) => PATH_TOOLS.includes(tool)).map(compile));
}
