// The list of all that a run can do. Its order is that of the tools, the prompt's parts and the reviews.
import type { Capability, RunContext } from '../agent/capability.ts';
import { openOutcome } from '../agent/report-outcome.ts';
import { openChecks } from '../checks/checks.ts';
import { openSecondOpinion } from '../checks/second-opinion.ts';
import type { Tool } from '../core/tool.ts';
import { createFileTools } from '../files/file-tools.ts';
import { guardWrites } from '../files/guard-writes.ts';
import { correctMisplacedPaths } from '../files/misplaced-path.ts';
import { openHelpers } from '../helpers/agent-tool.ts';
import type { HelperWait } from '../helpers/helper-wait.ts';
import { openProject } from '../project/open-project.ts';
import type { Project } from '../project/project.ts';
import { offersWebFetch } from '../safety/fetch-rules.ts';
import { createBashTool } from '../shell/bash-tool.ts';
import type { ShellRunner } from '../shell/shell-runner.ts';
import { createTaskTools } from '../tasks/task-tools.ts';
import type { Mcp } from './mcp-setup.ts';
import { hostPolicyOf } from './read-only.ts';
import { OWN_RULES } from './system-prompt.ts';

interface Parts {
  shell: ShellRunner;
  wait: HelperWait;
  mcp: Mcp | undefined;
  customTools: Tool[];
  project: Project;
}

export async function openCapabilities(context: RunContext, parts: Parts): Promise<Capability[]> {
  const { settings, tasks, mask, model, mayRead, spawn } = context;
  const { cwd, env, commandTimeout } = settings;
  const { shell, wait, mcp, customTools, project } = parts;
  return [
    { tools: [createBashTool({ shell, tasks, mask, emit: context.emit, timeoutMs: commandTimeout })] },
    { tools: createTaskTools({ tasks, mask, commandTimeoutMs: commandTimeout, countWait: wait.count }) },
    guardWrites(createFileTools({ cwd, env, mask, takesImages: model.takesImages, mayRead, spawn }), context),
    correctMisplacedPaths(context),
    offersWebFetch(settings) ? (await import('../web/web-fetch.ts')).openWebFetch(context, hostPolicyOf(settings)) : {},
    { tools: await mcp?.start(context) },
    { tools: customTools },
    openHelpers(context, wait, project.helpers.length > 0, OWN_RULES),
    openOutcome(context),
    // Before the checks, which then see what a Stop hook has changed.
    settings.hooks.length > 0 ? await (await import('../hooks/hooks.ts')).openHooks(context) : {},
    await openChecks(context),
    openProject(project, context),
    openSecondOpinion(context),
  ];
}
