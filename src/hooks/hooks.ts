// The user's hooks, at the start, around each call and at the end. They fail closed.
import path from 'node:path';
import type { Capability, RunContext } from '../agent/capability.ts';
import type { PendingCall } from '../agent/interceptor.ts';
import { isReport } from '../core/claim.ts';
import { RunError, ToolError } from '../core/errors.ts';
import type { HistoryItem } from '../core/events.ts';
import type { AgentId } from '../core/ids.ts';
import { isObject } from '../core/json.ts';
import type { ToolOutput } from '../core/tool.ts';
import type { Hook, HookEvent } from '../settings/hooks.ts';
import { oneLine } from '../text/cut.ts';
import { compileConditions } from './conditions.ts';
import { type HookAnswer, runHook } from './run-hook.ts';

const OTHER_NAMES: Record<string, string> = { Agent: 'Task' };

const objects = ({ outcome }: HookAnswer): boolean => outcome !== 'passed';

function describe({ hook, title, outcome, reason }: HookAnswer): string {
  const what = outcome === 'failed' ? 'failed' : 'said no';
  return `The ${hook.event} hook "${title}" ${what}${reason ? `: ${reason}` : '.'}`;
}

class Hooks implements Capability {
  readonly needsOrder: boolean;
  readonly #context: RunContext;
  readonly #fits: (hook: Hook, call: PendingCall) => Promise<boolean>;
  /** What each agent has yet to be told. */
  readonly #untold = new Map<AgentId, string[]>();
  readonly #warned = new Set<Hook>();
  /** Set by `continue: false`. */
  #ending: RunError | undefined;
  #hasStarted = false;
  #stopsRefused = 0;

  constructor(context: RunContext, fits: (hook: Hook, call: PendingCall) => Promise<boolean>) {
    this.needsOrder = context.settings.hooks.some(({ event }) => event.startsWith('PostToolUse'));
    this.#context = context;
    this.#fits = fits;
  }

  async beforeTurn(agent: AgentId, history: readonly HistoryItem[], signal: AbortSignal): Promise<string[]> {
    if (!this.#hasStarted && agent === 'main') await this.#start(history, signal);
    const ending = this.#ending;
    // At a terminal it ends the turn, and the person may go on.
    if (agent === 'main' && !this.#context.isUnattended) this.#ending = undefined;
    if (ending) throw ending;
    return this.#untold.get(agent)?.splice(0) ?? [];
  }

  async beforeCall(call: PendingCall): Promise<Pick<PendingCall, 'isApproved'> & { input?: unknown }> {
    const { agent, callId: call_id, tool, input } = call;
    if (this.#ending && !isReport(tool)) throw new ToolError(`Not run. ${this.#ending.message}`);
    const answers = await this.#runForCall('PreToolUse', call, {});
    const refusals = answers.filter(objects);
    if (refusals[0]) {
      this.#context.emit({ type: 'call_refused', agent, call_id, tool, input, cause: 'hook', rule: refusals[0].title });
      throw new ToolError(`Refused. ${refusals.map(describe).join('\n')}`);
    }
    const updated = answers.findLast(({ updatedInput }) => updatedInput !== undefined)?.updatedInput;
    return {
      isApproved: answers.some(({ isApproved }) => isApproved),
      ...(updated !== undefined && { input: updated }),
    };
  }

  async afterCall(call: PendingCall, output: ToolOutput): Promise<ToolOutput> {
    const text = this.#context.mask.hide(output.text);
    const tool_response =
      call.tool === 'Bash'
        ? { stdout: text, stderr: '', interrupted: false, isImage: false }
        : { filePath: output.wrote, success: true, text };
    const answers = await (output.is_error
      ? this.#runForCall('PostToolUseFailure', call, { error: text })
      : this.#runForCall('PostToolUse', call, { tool_response }));
    const shown = answers.findLast(({ updatedOutput }) => updatedOutput !== undefined)?.updatedOutput ?? output.text;
    const objections = answers.filter(objects).map(describe);
    if (objections.length === 0) return { ...output, text: shown };
    return { ...output, text: [shown, '[The call has run.]', ...objections].join('\n'), is_error: true };
  }

  async review(signal: AbortSignal): Promise<string | undefined> {
    const { run, settings, emit } = this.#context;
    const fields = { stop_hook_active: this.#stopsRefused > 0, last_assistant_message: run.answer };
    const answers = await this.#run(this.#matching('Stop', ['']), fields, { agent: 'main', signal });
    for (const answer of answers) {
      const { hook, reason: output, durationMs: duration_ms } = answer;
      const reason = objects(answer) ? oneLine(describe(answer), 400) : undefined;
      emit({ type: 'check', name: `Stop hook: ${hook.title}`, passed: !reason, reason, output, duration_ms });
    }
    const objections = answers.filter(objects).map(describe);
    const isSpent = objections.length > 0 && ++this.#stopsRefused >= settings.verifyAttempts;
    if (objections.length > 0 && !isSpent && !this.#ending && run.claim.reported?.done !== false) {
      return ['The job is not done yet.', ...objections].join('\n\n');
    }
    // Each prompt at a terminal has its own attempts.
    if (!this.#context.isUnattended) this.#stopsRefused = 0;
    return undefined;
  }

  async #start(history: readonly HistoryItem[], signal: AbortSignal): Promise<void> {
    const source = history.some(({ type }) => type === 'reply') ? 'resume' : 'startup';
    const answers = await this.#run(this.#matching('SessionStart', [source]), { source }, { agent: 'main', signal });
    const failure = answers.find(objects);
    if (failure) throw new RunError({ status: 'failed', reason: oneLine(describe(failure), 400) });
    this.#hasStarted = true;
  }

  #matching(event: HookEvent, names: string[]): Hook[] {
    const { hooks } = this.#context.settings;
    return hooks.filter((hook) => hook.event === event && names.some((name) => hook.matcher.test(name)));
  }

  async #runForCall(event: HookEvent, call: PendingCall, more: object): Promise<HookAnswer[]> {
    const { tool, input, access, callId } = call;
    // The verdict rests on the reports, so no hook stands in their way.
    if (isReport(tool)) return [];
    const hooks: Hook[] = [];
    for (const hook of this.#matching(event, [tool, OTHER_NAMES[tool] ?? tool])) {
      if (await this.#fits(hook, call)) hooks.push(hook);
    }
    // A guard must see what will really be run or opened, however the model spelt the argument.
    const file = ['Read', 'Write', 'Edit'].includes(tool) ? (access.writes ?? access.reads) : undefined;
    const tool_input = {
      ...(isObject(input) && input),
      ...(access.runs !== undefined && { command: access.runs }),
      ...(file !== undefined && { file_path: path.resolve(this.#context.settings.cwd, file) }),
    };
    return this.#run(hooks, { tool_name: tool, tool_input, tool_use_id: callId, ...more }, call);
  }

  /** Runs hooks side by side, and the same command only once. */
  async #run(hooks: Hook[], fields: object, caller: Pick<PendingCall, 'agent' | 'signal'>): Promise<HookAnswer[]> {
    if (hooks.length === 0) return [];
    const context = this.#context;
    // A hook may change files, as a formatter does.
    await context.beforeChange();
    const distinct = new Map(hooks.map((hook) => [hook.title, hook]));
    const answers = await Promise.all([...distinct.values()].map((hook) => runHook(hook, fields, caller, context)));
    for (const answer of answers) this.#note(answer, caller.agent);
    return answers;
  }

  #note(answer: HookAnswer, agent: AgentId): void {
    const { hook, context: text, outcome, endsRun } = answer;
    const summary = oneLine(describe(answer), 400);
    if (text) this.#untold.set(agent, [...(this.#untold.get(agent) ?? []), `[From a ${hook.event} hook:]\n${text}`]);
    if (outcome === 'failed' && hook.event.includes('Tool') && !this.#warned.has(hook)) {
      this.#warned.add(hook);
      this.#context.warn(summary);
    }
    if (!endsRun || this.#ending) return;
    this.#ending = new RunError({ status: 'failed', reason: summary });
    // The agent may have given its outcome in this very turn, and would then not be stopped.
    if (this.#context.isUnattended) this.#context.emit({ type: 'fault', ...this.#ending.ending });
  }
}

export async function openHooks(context: RunContext): Promise<Capability> {
  return new Hooks(context, await compileConditions(context));
}
