import fs from 'node:fs';
import path from 'node:path';
import { ToolError } from '../core/errors.ts';
import { listFolder } from '../disk/list-folder.ts';
import { isWithin, realPath } from '../disk/real-path.ts';
import { closestName } from '../settings/closest-name.ts';
import type { FileToolDeps } from './deps.ts';

/** What the model may have meant: the same path from the working folder, or a name beside it that is spelt alike. */
function findSimilar(file: string, { cwd, mayRead }: FileToolDeps): string | undefined {
  const isShown = (each: string): boolean => fs.existsSync(each) && isWithin(cwd, realPath(each)) && mayRead(each);
  const parts = file.split(path.sep);
  const moved = parts.map((_, at) => path.join(cwd, ...parts.slice(at))).find(isShown);
  const folder = path.dirname(file);
  if (moved || !isShown(folder) || !fs.statSync(folder).isDirectory()) return moved;
  const name = closestName(path.basename(file), listFolder(folder, mayRead));
  return name && path.join(folder, name);
}

/** Throws where nothing is at this path and something similar is. */
export function suggestSimilarPath(file: string, deps: FileToolDeps): void {
  const similar = findSimilar(file, deps);
  if (similar) throw new ToolError(`${file} does not exist. Did you mean ${path.relative(deps.cwd, similar)}?`);
}
