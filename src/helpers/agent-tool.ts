import pLimit from 'p-limit';
import * as v from 'valibot';
import type { Capability, Role, RunContext } from '../agent/capability.ts';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import type { Task, TaskResult } from '../tasks/task.ts';
import { HelperPrompts } from './helper-prompts.ts';
import type { HelperWait } from './helper-wait.ts';
import { runHelper } from './helper-work.ts';

const NEVER_STARTED: TaskResult = { state: 'stopped', exit_code: null, output: 'It had not started yet.' };

const JOB = { description: v.string(), prompt: v.string() };
const WITH_NAME = { ...JOB, subagent_type: v.optional(v.string()) };
/** Claude Code's own helpers, for which the plain one stands in. */
const BUILT_IN = /^(general([- ]purpose)?|explore|plan|claude|default)$/i;

/** Undefined for the plain helper. */
async function findRole({ roles }: RunContext, name: string): Promise<Role | undefined> {
  const role = await roles().named(name);
  if (role || BUILT_IN.test(name)) return role;
  throw new ToolError(`Not started: no helper is named ${name}. Give a listed name, or none.`);
}

/** `hasNamed` says whether the project has named helpers. `rules` is what the runner tells every main agent. */
export function openHelpers(context: RunContext, wait: HelperWait, hasNamed: boolean, rules: string): Capability {
  const { tasks } = context;
  const prompts = new HelperPrompts(rules);
  const { maxHelpers } = context.settings;
  const limit = pLimit(maxHelpers);

  /** A helper that is stopped in the queue ends at once, and later passes up its place. */
  const enqueue = (task: Task, prompt: string, role?: Role): Promise<TaskResult> =>
    new Promise((resolve, reject) => {
      const leaveQueue = (): void => resolve(NEVER_STARTED);
      task.signal.addEventListener('abort', leaveQueue);
      limit(async () => {
        if (task.signal.aborted) return;
        task.signal.removeEventListener('abort', leaveQueue);
        task.setState('running');
        resolve(await runHelper(task, prompt, context, role));
      }).catch(reject);
    });

  const tool = defineTool({
    name: 'Agent',
    description:
      'Starts a helper agent in the background and returns its task ID at once. It has your tools and folder, but ' +
      'sees only `prompt`: put the whole job there. `description` is a few words. Its answer comes as a notice. ' +
      'Only for independent parts of a large job, on different files. Do a small job yourself.',
    input: (hasNamed ? WITH_NAME : JOB) as typeof WITH_NAME,
    async run({ description, prompt, subagent_type: name }, { agent, callId }) {
      const role = name ? await findRole(context, name) : undefined;
      if (!prompt.trim()) throw new ToolError('Not started: prompt is empty.');
      // A named helper adds its own instructions, even to the whole job.
      const refusal = role || context.model.recording?.isFromFirstRelease ? undefined : prompts.refuse(prompt);
      if (refusal) return refusal;
      if (wait.hasExpired) throw new ToolError('Not started: the wait for helpers has run out. Do the work yourself.');
      const state = tasks.live('helper').length < maxHelpers ? 'running' : 'queued';
      const task = tasks.start(
        { kind: 'helper', title: description, owner: agent, call_id: callId, state, started_as: 'background' },
        (self) => enqueue(self, prompt, role),
      );
      const verb = state === 'queued' ? 'Queued' : 'Started';
      return { text: `${verb} helper ${task.id}. Its answer will come as a notice.\nLog: ${task.log}` };
    },
  });
  return { mainTools: [tool], onEvent: prompts.onEvent };
}
