import { RunError } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { type RunResult, toResult } from '../reports/result.ts';
import { toStreamLines } from '../reports/stream-json.ts';
import { type FrontEnd, runJob } from '../session/run-job.ts';
import { recordUnstarted } from '../session/unstarted.ts';
import { toTool } from './custom-tools.ts';
import { checkNames, type RunOptions, toFlags } from './options.ts';

export type { Finding } from '../core/events.ts';
export type { StreamLine } from '../reports/stream-json.ts';
export type { CustomTool } from './custom-tools.ts';
export type { RunOptions, RunResult };

/** Runs one job, as `boldcreate -p` does. It resolves to the content of result.json on every ending. */
export async function run(options: RunOptions): Promise<RunResult> {
  const startedAt = performance.now();
  const { prompt, input, cwd = process.cwd(), env = process.env, signal, onEvent, customTools = [], ...rest } = options;
  const [flags, host] = [toFlags(rest), { cwd, env: { ...env } }];
  const ending = new AbortController();
  const interrupt = (): void =>
    ending.abort(
      new RunError({ status: 'interrupted', signal: 'SIGINT', reason: 'The run was aborted by its caller.' }),
    );
  // Many runs may share one signal, and Node warns on stderr of more than ten listeners.
  const ownSignal = AbortSignal.any(signal ? [signal] : []);
  ownSignal.addEventListener('abort', interrupt);
  if (ownSignal.aborted) interrupt();
  // The lines hold parts of the conversation, which the caller must not be able to change.
  const tell: NonNullable<typeof onEvent> = (line) => onEvent?.(structuredClone(line));
  const front: FrontEnd = {
    listener: (event, soFar): void => toStreamLines(event, soFar, rest.includePartialMessages).forEach(tell),
    openStdin: async () => (input === undefined ? undefined : [Buffer.from(input)]),
  };
  let ended: Run;
  try {
    checkNames(flags);
    const tools = await Promise.all(customTools.map(toTool));
    ended = await runJob({ ...host, flags, prompt, startedAt, ending, customTools: tools, connect: () => front });
  } catch (error) {
    ended = await recordUnstarted(error, { command: 'print', flags, ...host });
  }
  ownSignal.removeEventListener('abort', interrupt);
  const result = toResult(ended);
  // The reports are written, so a listener that throws now must not cost the caller its result.
  await Promise.allSettled([Promise.resolve(result).then(tell)]);
  return result;
}
