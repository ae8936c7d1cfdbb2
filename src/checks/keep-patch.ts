// What `publish` needs of a patch, wherever --patch put it.
import { createHash } from 'node:crypto';
import path from 'node:path';
import type { RunContext } from '../agent/capability.ts';
import { readChunks } from '../disk/file-chunks.ts';
import { replaceWithCopy } from '../disk/replace-file.ts';
import { PATCH_FILE } from '../workspace/workspace.ts';

/** Undefined before the first commit. */
export async function readHead(cwd: string, { git, signal }: RunContext): Promise<string | undefined> {
  const found = await git(['rev-parse', '--verify', '--quiet', 'HEAD'], { cwd, signal, mayFindNothing: true });
  return found.trim() || undefined;
}

/** Copies the patch to the workspace, from where an export takes it. Gives its SHA-256. */
export async function keepPatch(file: string, workspace: string, signal: AbortSignal): Promise<string> {
  const kept = path.join(workspace, PATCH_FILE);
  await replaceWithCopy(file, kept, signal);
  const hash = createHash('sha256');
  for await (const chunk of readChunks(kept, signal)) hash.update(chunk);
  return hash.digest('hex');
}
