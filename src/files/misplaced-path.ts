// Models write /README.md for the repository's root, and /workspace/src for the folder that they were trained in.
import fs from 'node:fs';
import path from 'node:path';
import type { Capability, RunContext } from '../agent/capability.ts';
import type { ToolOutput } from '../core/tool.ts';

const PATH_ARGUMENT: Record<string, string> = { Read: 'file_path', Edit: 'file_path', Glob: 'path', Grep: 'path' };

/** What is left of a path once its made-up root is dropped. Undefined where the working folder has no such thing. */
function findInWorkingFolder(parts: string[], cwd: string, tool: string): string | undefined {
  const first = parts.findIndex((part) => part && fs.existsSync(path.join(cwd, part)));
  if (first === -1) return PATH_ARGUMENT[tool] === 'path' ? '.' : undefined;
  const rest = parts.slice(first).join('/');
  // An edit must not land on a namesake.
  return (tool !== 'Edit' || first === 0) && fs.existsSync(path.join(cwd, rest)) ? rest : undefined;
}

/** Whether the text has this folder at the start of a path, and not just as a part of another. */
const speaksOf = (text: string, top: string): boolean =>
  text.split(top).some((before, at, all) => at < all.length - 1 && !/[\p{L}\p{N}]/u.test(before.slice(-1)));

/** Points such a call at the working folder, before hooks and rules judge it. */
export function correctMisplacedPaths({ settings, model }: RunContext): Capability {
  if (model.recording?.isFromFirstRelease) return {};
  /** The job, its input and the instructions. A path that they speak of is meant as it stands. */
  const told = new Set<string>();
  const notes = new Map<string, string>();
  const isMadeUp = (top: string): boolean => !fs.existsSync(top) && ![...told].some((text) => speaksOf(text, top));
  return {
    onEvent(event): void {
      if (event.type === 'agent_started') told.add(event.system);
      if (event.type === 'message' && ['prompt', 'input', 'guidance'].includes(event.kind)) told.add(event.text);
    },
    async beforeCall({ agent, callId, tool, input }): Promise<{ input?: unknown }> {
      const key = PATH_ARGUMENT[tool];
      const given = key && Object(input)[key];
      if (!key || typeof given !== 'string' || !given.startsWith('/')) return {};
      const parts = path.posix.normalize(given).split('/').slice(1);
      const meant = isMadeUp(`/${parts[0]}`) && findInWorkingFolder(parts, settings.cwd, tool);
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
