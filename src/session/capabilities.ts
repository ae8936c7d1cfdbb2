// The list of all that a run can do. Its order is that of the tools, the prompt's parts and the reviews.
import type { Capability, RunContext } from '../agent/capability.ts';
import { openOutcome } from '../agent/report-outcome.ts';
import { openChecks } from '../checks/checks.ts';
import { openSecondOpinion } from '../checks/second-opinion.ts';
import type { Tool } from '../core/tool.ts';
import { createFileTools } from '../files/file-tools.ts';
import { guardWrites } from '../files/guard-writes.ts';
import { readInstructions } from '../git/instructions.ts';
import { createAgentTool } from '../helpers/agent-tool.ts';
import type { HelperWait } from '../helpers/helper-wait.ts';
import { createBashTool } from '../shell/bash-tool.ts';
import type { ShellRunner } from '../shell/shell-runner.ts';
import { createTaskTools } from '../tasks/task-tools.ts';
import type { Mcp } from './mcp-setup.ts';

interface Parts {
  shell: ShellRunner;
  wait: HelperWait;
  mcp: Mcp | undefined;
  customTools: Tool[];
}

export async function openCapabilities(context: RunContext, parts: Parts): Promise<Capability[]> {
  const { settings, tasks, mask, model, mayRead, spawn, git } = context;
  const { cwd, env, commandTimeout } = settings;
  const { shell, wait, mcp, customTools } = parts;
  return [
    { tools: [createBashTool({ shell, tasks, mask, timeoutMs: commandTimeout })] },
    { tools: createTaskTools({ tasks, mask, commandTimeoutMs: commandTimeout, countWait: wait.count }) },
    {
      tools: guardWrites(createFileTools({ cwd, env, mask, takesImages: model.takesImages, mayRead, spawn }), context),
    },
    { tools: await mcp?.start(context) },
    { tools: customTools },
    { mainTools: [createAgentTool(context, wait)] },
    openOutcome(context),
    await openChecks(context),
    { prompt: await readInstructions(settings, git, context.warn) },
    openSecondOpinion(context),
  ];
}
