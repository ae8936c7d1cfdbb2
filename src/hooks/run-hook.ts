// Runs one hook, and reads its answer as Claude Code defines it. Unlike there, one that goes wrong has said no.
import type { RunContext } from '../agent/capability.ts';
import type { HookRan } from '../core/hook-ran.ts';
import type { AgentId } from '../core/ids.ts';
import { isObject } from '../core/json.ts';
import type { ProgramResult } from '../core/shell.ts';
import { startStopwatch } from '../core/time.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { findShell } from '../processes/find-shell.ts';
import type { Hook } from '../settings/hooks.ts';
import { clip, oneLine } from '../text/cut.ts';
import { formatDuration } from '../text/units.ts';
import { TRANSCRIPT_FILE } from '../workspace/workspace.ts';

const LONGEST_TEXT = 10_000;

export interface HookAnswer {
  hook: Hook;
  /** The hook's command, masked and on one line. */
  title: string;
  outcome: HookRan['outcome'];
  /** Why it blocked or failed. */
  reason: string;
  /** What it adds for the agent. */
  context: string;
  /** It said `continue: false`. */
  endsRun?: boolean;
  isApproved?: boolean;
  updatedInput?: unknown;
  updatedOutput?: string;
  durationMs: number;
}

type Said = Partial<Omit<HookAnswer, 'hook' | 'title' | 'durationMs'>> & { outcome: HookAnswer['outcome'] };

const textIn = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

function readJson(json: Record<string, unknown>): Said {
  const own = isObject(json.hookSpecificOutput) ? json.hookSpecificOutput : {};
  const decisions = [own.permissionDecision, json.permissionDecision, json.decision].filter(Boolean).map(String);
  const endsRun = json.continue === false;
  // `ask`, `defer` and any word that is not known are no yes.
  const isBlocked = endsRun || decisions.some((word) => !/^(allow|approve)$/i.test(word));
  const output = own.updatedToolOutput;
  return {
    outcome: isBlocked ? 'blocked' : 'passed',
    reason: [json.stopReason, own.permissionDecisionReason, json.reason].map(textIn).find(Boolean),
    context: textIn(own.additionalContext),
    endsRun,
    isApproved: !isBlocked && decisions.length > 0,
    updatedInput: own.updatedInput ?? undefined,
    updatedOutput: output === undefined || typeof output === 'string' ? output : JSON.stringify(output),
  };
}

function readStdout(stdout: string, { event }: Hook): Said {
  if (!stdout.startsWith('{')) return { outcome: 'passed', context: event === 'SessionStart' ? stdout : '' };
  try {
    return readJson(JSON.parse(stdout));
  } catch {
    // It may have been a denial.
    return { outcome: 'failed', reason: `It printed JSON that is not valid.\n${stdout}` };
  }
}

function readResult({ exitCode, timedOut, ...streams }: ProgramResult, hook: Hook): Said {
  const [stdout, stderr] = [streams.stdout.trim(), streams.stderr.trim()];
  const said = readStdout(stdout, hook);
  if (exitCode === 0) return said;
  if (exitCode === 2) return { outcome: 'blocked', reason: stderr || said.reason || stdout, endsRun: said.endsRun };
  const ending = exitCode === null ? 'It was killed, or could not run.' : `It exited with ${exitCode}.`;
  const how = timedOut ? `It did not end within ${formatDuration(hook.timeoutMs)}.` : ending;
  return { outcome: 'failed', reason: [how, stderr, stdout].filter(Boolean).join('\n'), endsRun: said.endsRun };
}

/** `fields` are those of the hook's event. Rejects only where `signal` is aborted. */
export async function runHook(
  hook: Hook,
  fields: object,
  { agent, signal }: { agent: AgentId; signal: AbortSignal },
  context: RunContext,
): Promise<HookAnswer> {
  const { settings, run, workspace, mask, emit } = context;
  const { event, command, args, timeoutMs } = hook;
  const { cwd } = settings;
  const root = findRepositoryRoot(cwd) ?? cwd;
  const input = JSON.stringify({
    session_id: run.start?.session_id,
    transcript_path: `${workspace}/${TRANSCRIPT_FILE}`,
    cwd,
    hook_event_name: event,
    permission_mode: run.start?.permission_mode,
    ...(agent !== 'main' && { agent_id: agent }),
    ...fields,
  });
  const argv = args
    ? [command, ...args].map((word) => word.replaceAll('${CLAUDE_PROJECT_DIR}', () => root))
    : [findShell(settings.env).path, '-c', command];
  const elapsed = startStopwatch();
  const options = { cwd, env: { CLAUDE_PROJECT_DIR: root }, input: `${input}\n`, timeoutMs, signal };
  const result = await context.runProgram(argv, options);
  signal.throwIfAborted();
  await context.refreshSecrets();
  const said = readResult(result, hook);
  const shown = (text = ''): string => clip(mask.hide(text), LONGEST_TEXT);
  const answer = { ...said, hook, title: oneLine(mask.hide(hook.title), 120), durationMs: elapsed() };
  emit({
    type: 'hook',
    agent,
    event,
    command: answer.title,
    outcome: said.outcome,
    exit_code: result.exitCode,
    output: shown(said.outcome === 'passed' ? (result.stdout + result.stderr).trim() : said.reason),
    duration_ms: answer.durationMs,
  });
  return { ...answer, reason: shown(said.reason), context: shown(said.context) };
}
