import type { Tool } from '../core/tool.ts';

export const NO_READER = 'no tool could read the rest. Give less input, or let the agent have Read or Grep.';

/** Whether an agent with these tools can get at input that it was shown only in part. */
export function canReadFiles(tools: Tool[]): boolean {
  return tools.some(({ spec }) => ['Read', 'Grep', 'Bash'].includes(spec.name));
}
