// What tools leave behind when tests run. Every path is absolute.
import fs from 'node:fs';
import path from 'node:path';
import { upwards } from '../disk/checkout.ts';
import { isWithin } from '../disk/real-path.ts';

const CACHE_NAME =
  /^(__pycache__|node_modules|\.(\w+_cache|[\w-]*cache|hypothesis|tox|nox|eggs|venv|gradle|turbo|vite|next|yarn|nyc_output|coverage(\..+)?|DS_Store)|.+\.(py[co]|egg-info|tsbuildinfo))$/;
const REPORT_NAME = /^(coverage(\.(xml|json|out|lcov))?|htmlcov|lcov\.info|test-results|playwright-report)$/;

const holds = (folder: string, name: string): boolean => fs.existsSync(path.join(folder, name));

/** Whether a file or folder is a tool's own, beyond doubt. A tag alone is too easy to drop into a folder of tests. */
export function isToolCache(place: string): boolean {
  const name = path.basename(place);
  return CACHE_NAME.test(name) || holds(place, 'pyvenv.cfg') || (name.startsWith('.') && holds(place, 'CACHEDIR.TAG'));
}

/** Also takes in what is a cache only if it is new or ignored: a project may keep its own tests in `coverage`. */
export function isLikelyCache(place: string): boolean {
  return isToolCache(place) || REPORT_NAME.test(path.basename(place)) || holds(place, 'CACHEDIR.TAG');
}

/** `file` and the folders that hold it, below the nearest of `bases`. What a glob names itself is never a cache. */
export function stepsBelow(bases: string[], file: string): string[] {
  return upwards(file).filter((step) => !bases.some((base) => isWithin(base, file) && isWithin(step, base)));
}
