import type { RunContext } from '../agent/capability.ts';
import type { PendingCall } from '../agent/interceptor.ts';
import { createApprovals } from '../safety/approvals.ts';
import { namesTool, parseRules } from '../safety/rules.ts';
import type { Hook } from '../settings/hooks.ts';

type Test = (call: PendingCall) => Promise<boolean>;

/** A call fits a rule where the same rule, as a denial, would refuse it. So `a && git push` fits `Bash(git push:*)`. */
async function compile(condition: string, { settings, workspace, git }: RunContext): Promise<Test> {
  const rules = parseRules([condition]);
  const approvals = await createApprovals(
    { ...settings, mode: 'auto', sandbox: false, allowedTools: [], disallowedTools: [condition] },
    { workspace, git, toolNames: [], warn() {}, isProtected: () => false },
  );
  return async ({ tool, access }) => {
    const names = tool === 'Write' ? [tool, 'Edit'] : [tool];
    const named = rules.some((rule) => names.some((name) => namesTool(rule, name)));
    return named && (await approvals.judge(tool, access)).kind === 'deny';
  };
}

/** Whether a call fits a hook's `if`. */
export async function compileConditions(
  context: RunContext,
): Promise<(hook: Hook, call: PendingCall) => Promise<boolean>> {
  const tests = new Map<Hook, Test>();
  for (const hook of context.settings.hooks)
    if (hook.condition) tests.set(hook, await compile(hook.condition, context));
  return async (hook, call) => tests.get(hook)?.(call) ?? true;
}
