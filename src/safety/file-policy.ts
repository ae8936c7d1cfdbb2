import fs from 'node:fs';
import path from 'node:path';
import { isWithin, realPath } from '../disk/real-path.ts';
import type { SandboxLayout } from '../processes/sandbox-layout.ts';
import type { Settings } from '../settings/settings.ts';
import { compilePathRules, type PathRule, patternFor } from './path-rules.ts';
import type { Rule } from './rules.ts';
import { type Ask, type Deny, deniedBy } from './verdict.ts';

/** A path as it was named, and where it leads. A denial binds both; an allowance must cover the second. */
export interface ResolvedPath {
  named: string;
  real: string;
}

export interface FilePolicy {
  cwd: string;
  userHome: string;
  /** The Read denials. */
  hiding: PathRule[];
  isInside(real: string): boolean;
  /** `tool` is the one that reads or writes, and `Bash` for a command. */
  denyRead(tool: string, place: ResolvedPath): Deny | undefined;
  denyWrite(tool: string, place: ResolvedPath): Deny | undefined;
  askRead(tool: string, place: ResolvedPath): Ask | undefined;
  askWrite(tool: string, place: ResolvedPath): Ask | undefined;
  allow(rules: Rule[]): Promise<void>;
}

interface PolicyDeps {
  workspace: string;
  denials: Rule[];
  sandbox: SandboxLayout | undefined;
  isProtected(realPath: string): boolean;
}

/** Files there decide what git and pip run. */
const RUNS_CODE = /(?:^|[\\/])(\.git|site-packages)(?:[\\/]|$)/i;

export function placeOf(from: string, file: string): ResolvedPath {
  return { named: path.resolve(from, file), real: realPath(file, from) };
}

export async function createFilePolicy(settings: Settings, parts: PolicyDeps): Promise<FilePolicy> {
  const { cwd, env, userHome, addDir = [] } = settings;
  const { sandbox, isProtected } = parts;
  const anchors = { cwd, userHome };
  const denials = await compilePathRules(parts.denials, anchors);
  const allowances: PathRule[] = [];
  const folders = [cwd, ...addDir.map((folder) => realPath(folder, cwd))];
  const workspace = realPath(parts.workspace, cwd);
  const home = realPath(settings.home, cwd);
  // The home holds keys and settings, and is no part of a folder that happens to contain it.
  const isInFolder = (real: string): boolean =>
    folders.some((folder) => isWithin(folder, real) && (!isWithin(home, real) || isWithin(home, folder)));
  // Any command can write the sandbox's own folders, so a listed one must not take its settings from there.
  const sandboxOwn = path.join(workspace, 'sandbox');
  const isInside = (real: string): boolean =>
    (isInFolder(real) || isWithin(workspace, real)) && !isWithin(sandboxOwn, real);
  const shown = ({ real }: ResolvedPath): string => (isWithin(cwd, real) ? path.relative(cwd, real) || '.' : real);

  const denial = (tools: string[], { named, real }: ResolvedPath): PathRule | undefined =>
    denials.find((rule) => tools.includes(rule.tool) && (rule.covers(real) || (named !== real && rule.covers(named))));
  /** Models make up a folder for a file that is in the working folder. */
  const namesake = ({ named }: ResolvedPath): string => {
    const place = placeOf(cwd, path.basename(named));
    const isThere = isInside(place.real) && !denial(['Read'], place) && fs.existsSync(place.real);
    return isThere && place.real !== cwd ? ` Did you mean ${shown(place)}, in the working folder?` : '';
  };
  const bySandbox = (reason: string): Deny => ({ kind: 'deny', cause: 'rule', rule: '--sandbox', reason });
  const ask = (tool: string, place: ResolvedPath, reason: string): Ask => ({
    kind: 'ask',
    rule: `${tool}(${patternFor(place.real, cwd)})`,
    reason,
  });
  const codeFolder = (real: string): string | undefined => RUNS_CODE.exec(path.relative(cwd, real))?.[1];
  /** The folder that a rule must spell out, where a write could change what a listed command runs. */
  const delicateFolder = (real: string): string | undefined => {
    const parent = path.dirname(real);
    const isOnPath = env.PATH?.split(path.delimiter).some(
      (folder) => realPath(folder, cwd) === parent && path.isAbsolute(folder),
    );
    return codeFolder(real) ?? (isOnPath ? path.basename(parent) : undefined);
  };

  /** A command meets the sandbox itself, and what it does to a protected file is found afterwards. */
  function denyWriteByFileTool(place: ResolvedPath): Deny | undefined {
    if (isProtected(place.real)) {
      const reason = `${shown(place)} is protected, and the run fails if it changes. Do the job without changing it.`;
      return { kind: 'deny', cause: 'protected', rule: '--protect', reason };
    }
    const isGit = codeFolder(place.real)?.toLowerCase() === '.git';
    if (!sandbox || (sandbox.accessTo(place.real) === 'write' && !isGit)) return undefined;
    return bySandbox(`The sandbox allows writes only in the working folder (not .git) and in ${sandbox.temporary}.`);
  }

  return {
    ...anchors,
    hiding: denials.filter(({ tool }) => tool === 'Read'),
    isInside,
    denyRead(tool, place): Deny | undefined {
      const rule = denial(['Read', tool], place);
      if (rule) return deniedBy(rule, `reading ${shown(place)}`);
      if (tool === 'Bash' || !sandbox || sandbox.accessTo(place.real) !== 'hidden') return undefined;
      return bySandbox(
        `The sandbox hides ${shown(place)}.${namesake(place)} For file tools, its temporary folder is ${sandbox.temporary}.`,
      );
    },
    denyWrite(tool, place): Deny | undefined {
      const rule = denial(tool === 'Edit' ? ['Edit'] : ['Edit', 'Write'], place);
      if (rule) return deniedBy(rule, `changing ${shown(place)}`);
      // An edit tells whether a text is in the file.
      const hidden = tool === 'Edit' ? denial(['Read'], place) : undefined;
      if (hidden?.pattern) return deniedBy(hidden, `reading ${shown(place)}, which an edit does`);
      return tool === 'Bash' ? undefined : denyWriteByFileTool(place);
    },
    askRead(tool, place): Ask | undefined {
      const applies = (rule: PathRule): boolean =>
        (rule.tool === 'Read' || rule.tool === tool) && (tool !== 'Bash' || rule.pattern !== undefined);
      if (sandbox && tool !== 'Bash' && isWithin(sandboxOwn, place.real)) return undefined;
      if (isInside(place.real) || allowances.some((rule) => applies(rule) && rule.covers(place.real))) return undefined;
      return ask('Read', place, `${shown(place)} is outside the working folder.${namesake(place)}`);
    },
    askWrite(tool, place): Ask | undefined {
      const delicate = delicateFolder(place.real);
      const applies = ({ tool: named, pattern }: PathRule): boolean => {
        if (named !== 'Edit' && (named !== 'Write' || tool === 'Edit')) return false;
        if (delicate) return pattern?.replaceAll('\\', '').includes(delicate) ?? false;
        return pattern !== undefined || isInFolder(place.real);
      };
      if (allowances.some((rule) => applies(rule) && rule.covers(place.real))) return undefined;
      if (delicate) return ask('Edit', place, `Files in ${delicate} decide what other commands run.`);
      if (!isInFolder(place.real)) return ask('Edit', place, `${shown(place)} is outside the working folder.`);
      const reason = `Changing ${shown(place)} needs approval.`;
      return tool === 'Bash' ? ask('Edit', place, reason) : { kind: 'ask', rule: tool, reason };
    },
    async allow(rules): Promise<void> {
      allowances.push(...(await compilePathRules(rules, anchors)));
    },
  };
}
