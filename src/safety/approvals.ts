import { UsageError } from '../core/errors.ts';
import type { Mode } from '../core/events.ts';
import type { Access } from '../core/tool.ts';
import { expandHome } from '../disk/real-path.ts';
import type { Git } from '../git/git.ts';
import type { ReadOnlySandbox } from '../processes/sandbox-read-only.ts';
import type { Settings } from '../settings/settings.ts';
import { MASK } from '../text/mask.ts';
import { describeApprovals } from './briefing.ts';
import { hostsOfRule, isFetchRule, judgeFetch } from './fetch-rules.ts';
import { createFilePolicy, placeOf, type ResolvedPath } from './file-policy.ts';
import { namesTool, PATH_TOOLS, parseRules, type Rule } from './rules.ts';
import { ALLOW, type Deny, deniedBy, type Verdict } from './verdict.ts';

export interface Approvals {
  mode: Mode;
  judge(tool: string, access: Access): Promise<Verdict>;
  /** Adds allow rules for the rest of the session. */
  allow(rules: string): void;
  /** False where a Read denial or the sandbox hides the path. */
  mayRead(absolutePath: string): boolean;
  /** For the system prompt: what needs no approval. */
  briefing(): string;
}

interface ApprovalDeps {
  workspace: string;
  git: Git;
  toolNames: string[];
  warn(text: string): void;
  isProtected(realPath: string): boolean;
  /** Given where unlisted commands run in the read-only sandbox. */
  openReadOnly?(): Promise<ReadOnlySandbox | undefined>;
  /** Neither a --verify command nor a deletion is allowed without a rule of its own. */
  byRulesAlone?: boolean;
}

const HOLDS_MASK: Deny = {
  kind: 'deny',
  cause: 'mask',
  rule: MASK,
  reason: `${MASK} stands for a secret that you cannot see, and would destroy it if written. Edit around that text, or name the variable that holds it.`,
};

function checkRule(rule: Rule, { toolNames, warn }: ApprovalDeps): void {
  if (rule.tool === 'Bash' || PATH_TOOLS.includes(rule.tool)) return;
  if (!toolNames.some((name) => namesTool(rule, name))) {
    warn(`The rule ${rule.text} has no effect: this run has no tool ${rule.tool}.`);
  } else if (isFetchRule(rule)) {
    hostsOfRule(rule);
  } else if (rule.pattern !== undefined) {
    throw new UsageError(
      `The rule ${rule.text} has a pattern, which ${rule.tool} does not take. Write ${rule.tool} alone.`,
    );
  }
}

export async function createApprovals(settings: Settings, deps: ApprovalDeps): Promise<Approvals> {
  const allowances = parseRules(settings.allowedTools);
  const denials = parseRules(settings.disallowedTools);
  for (const rule of [...allowances, ...denials]) checkRule(rule, deps);
  const sandbox = settings.sandbox
    ? (await import('../processes/sandbox-layout.ts')).layOutSandbox(settings, deps.workspace)
    : undefined;
  const files = await createFilePolicy(settings, { ...deps, denials, sandbox });
  let compiled = files.allow(allowances);
  const wholeTool = (rules: Rule[], tool: string): Rule | undefined =>
    rules.find((rule) => rule.pattern === undefined && namesTool(rule, tool));
  const bindsCommands = denials.some(({ tool }) => ['Bash', 'Read', 'Edit', 'Write'].includes(tool));

  async function judgeCommand(command: string): Promise<Verdict> {
    const allowsAll = approvals.mode === 'auto' || wholeTool(allowances, 'Bash') !== undefined;
    if (allowsAll && !bindsCommands) return ALLOW;
    const { judgeScript } = await import('./commands/judge.ts');
    return judgeScript(command, {
      allowsAll,
      allowances,
      denials,
      files,
      env: settings.env,
      git: deps.git,
      checks: deps.byRulesAlone ? [] : (settings.verify ?? []),
      editsMayDelete: !deps.byRulesAlone,
      openReadOnly: deps.openReadOnly,
      auditsHaveNetwork: !settings.sandbox || !!settings.sandboxNetwork,
    });
  }

  /** A tool may fold `..` before or after it follows links, and may expand `~`, so each reading must pass. */
  function placesOf(file: string | undefined): ResolvedPath[] {
    if (file === undefined) return [];
    const expanded = expandHome(file, settings.userHome);
    const place = placeOf(settings.cwd, expanded);
    return /\.\.|^~/.test(file) ? [place, placeOf(settings.cwd, place.named), placeOf(settings.cwd, file)] : [place];
  }

  function judgeFiles(tool: string, access: Access): Verdict {
    const reads = placesOf(access.reads);
    const writes = placesOf(access.writes);
    const refusals = [
      ...writes.map((place) => files.denyWrite(tool, place)),
      ...reads.map((place) => files.denyRead(tool, place)),
      ...(approvals.mode === 'auto' ? [] : writes.map((place) => files.askWrite(tool, place))),
      ...(approvals.mode === 'auto' || writes.length > 0 ? [] : reads.map((place) => files.askRead(tool, place))),
    ];
    return refusals.find(Boolean) ?? ALLOW;
  }

  const approvals: Approvals = {
    mode: settings.mode,
    async judge(tool, access): Promise<Verdict> {
      await compiled;
      const denial = wholeTool(denials, tool);
      if (denial) return deniedBy(denial, `the tool ${tool}`);
      if (access.content?.includes(MASK) || access.runs?.includes(MASK)) return HOLDS_MASK;
      if (access.runs !== undefined) return judgeCommand(access.runs);
      if (access.fetches) return judgeFetch(new URL(access.fetches), allowances, denials, settings.allowHost);
      if (access.external !== true) return judgeFiles(tool, access);
      if (approvals.mode === 'auto' || wholeTool(allowances, tool)) return ALLOW;
      return { kind: 'ask', rule: tool, reason: `${tool} needs approval.` };
    },
    allow(text): void {
      const rules = parseRules([text]);
      allowances.push(...rules);
      compiled = compiled.then(() => files.allow(rules));
    },
    mayRead: (file) => (files.hiding.length === 0 && !sandbox) || !files.denyRead('Read', placeOf(settings.cwd, file)),
    briefing: () =>
      describeApprovals(
        { ...settings, mode: approvals.mode },
        { allowances, denials, hasReadOnly: !!deps.openReadOnly },
      ),
  };
  return approvals;
}
