import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const MOST_LINKS = 40;

function linkTarget(file: string): string | undefined {
  try {
    return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ? fs.readlinkSync(file) : undefined;
  } catch {
    return undefined;
  }
}

export const userHomeOf = (env: Record<string, string | undefined>): string => env.HOME || os.homedir();

/** Puts the user's home in place of a leading `~`. */
export const expandHome = (file: string, userHome: string): string => file.replace(/^~(?=\/|$)/, () => userHome);

/** The rest of a pattern that starts in the user's home, or undefined for any other. */
export const belowHome = (pattern: string): string | undefined => /^~(?:\/|$)(.*)/s.exec(pattern)?.[1];

/** Where the system would end up: `..` counts after links, and the path, or a link's target, need not exist. */
export function realPath(file: string, from: string = path.sep): string {
  const whole = path.isAbsolute(file) ? file : from + path.sep + file;
  try {
    return fs.realpathSync.native(whole);
  } catch {
    const namesOf = (text: string): string[] =>
      text.slice(path.parse(text).root.length).split(path.sep === '/' ? '/' : /[\\/]/);
    let reached = path.parse(whole).root;
    let links = 0;
    const left = namesOf(whole).reverse();
    for (let name = left.pop(); name !== undefined; name = left.pop()) {
      const next = path.join(reached, name);
      const target = links < MOST_LINKS ? linkTarget(next) : undefined;
      if (target === undefined) reached = next;
      else {
        links++;
        reached = path.parse(target).root || reached;
        left.push(...namesOf(target).reverse());
      }
    }
    return reached;
  }
}

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

export function isWithin(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder.endsWith(path.sep) ? folder : folder + path.sep);
}

/** The path from `root` to `file` with forward slashes, '' for the root itself, or undefined for a file outside it. */
export function pathFrom(root: string, file: string): string | undefined {
  const relative = path.relative(root, file).split(path.sep).join('/');
  return /^\.\.(\/|$)/.test(relative) || path.isAbsolute(relative) ? undefined : relative;
}
