// Models write /README.md for the repository's root, and /workspace/src for the folder that they were trained in.
import fs from 'node:fs';
import path from 'node:path';
import type { RunContext } from '../agent/capability.ts';
import type { Interceptor } from '../agent/interceptor.ts';
import type { ToolOutput } from '../core/tool.ts';

const PATH_ARGUMENT: Record<string, string> = { Read: 'file_path', Edit: 'file_path', Glob: 'path', Grep: 'path' };

/** Undefined where the path may be meant as it stands: its top folder exists, or the job speaks of that folder. */
function findInWorkingFolder(given: string, cwd: string, job: string, isSearch: boolean): string | undefined {
  const [root, ...parts] = path.posix.normalize(given).split('/');
  const top = `/${parts[0]}`;
  const isInJob = job.split(/[\s"'`(=]+/).some((word) => word.startsWith(top));
  if (root || isInJob || fs.existsSync(top)) return undefined;
  const tails = parts.map((_, at) => parts.slice(at).join('/')).filter(Boolean);
  return tails.find((tail) => fs.existsSync(path.join(cwd, tail))) ?? (isSearch ? '.' : undefined);
}

/** Points such a call at the working folder, before hooks and rules judge it, and tells the agent so. */
export function correctMisplacedPaths({ settings, run }: RunContext): Interceptor {
  const notes = new Map<string, string>();
  return {
    async beforeCall({ agent, callId, tool, input }): Promise<{ input?: unknown }> {
      const key = PATH_ARGUMENT[tool];
      const given = key && Object(input)[key];
      if (!key || typeof given !== 'string') return {};
      const meant = findInWorkingFolder(given, settings.cwd, run.prompt, key === 'path');
      if (!meant) return {};
      const place = meant === '.' ? 'the working folder' : meant;
      // An edit names its file itself, and a weak model that is told more makes it again.
      if (tool !== 'Edit') notes.set(`${agent} ${callId}`, `[${given} does not exist, so this is for ${place}.]\n`);
      return { input: { ...Object(input), [key]: meant } };
    },
    async afterCall({ agent, callId }, output): Promise<ToolOutput> {
      const note = notes.get(`${agent} ${callId}`) ?? '';
      notes.delete(`${agent} ${callId}`);
      return { ...output, text: note + output.text };
    },
  };
}
