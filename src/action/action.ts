import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { endingOf, messageOf, UsageError } from '../core/errors.ts';
import { watchForEndings } from '../processes/endings.ts';
import { readTimeline } from '../reports/stored/timeline.ts';
import { toSummary } from '../reports/summary.ts';
import { annotation } from '../reports/terminal/annotations.ts';
import type { Environment } from '../settings/settings.ts';
import { onOff } from '../settings/values.ts';
import { createMask, type Mask } from '../text/mask.ts';
import { obtainCommit } from './base-commit.ts';
import { runChild } from './child.ts';
import { type CommandLine, toCommandLine } from './command-line.ts';
import { type Evidence, gatherEvidence, ofUnstarted } from './evidence.ts';
import { readTrigger } from './github-event.ts';
import { type Inputs, jobEnvironment, keyVariables, readInputs } from './inputs.ts';
import { completeReports, openOutputs, reportOutputs, verdictOutputs } from './outputs.ts';

const SHORTEST_SECRET = 8;
/** They stand only if this process is killed before it can say more. */
const KILLED = { status: 'interrupted', 'exit-code': '137' };

/** One use of the Action. */
interface ActionContext {
  env: Environment;
  inputs: Inputs;
  folder: string;
  mask: Mask;
  cancel: AbortSignal;
  warn(text: string): void;
}

/** A pull request must not write the instructions under which it is judged. */
async function instructionFlags(
  commandLine: CommandLine,
  { env, inputs, cancel, warn }: ActionContext,
): Promise<string[]> {
  const commit = readTrigger(env).trustedCommit;
  if (
    commit === undefined ||
    commandLine.given('instructionsFrom') !== undefined ||
    commandLine.flags.includes('--bare')
  )
    return [];
  const setup = { cwd: commandLine.cwd, env: jobEnvironment(env), token: inputs['github-token'], signal: cancel };
  if (await obtainCommit(commit, setup)) return [`--instructions-from=${commit}`];
  cancel.throwIfAborted();
  warn(
    `The base commit ${commit} could not be fetched, so the project's instructions, skills and deny rules are not read. Check out with fetch-depth: 0.`,
  );
  return ['--instructions-from=none'];
}

async function runJob(commandLine: CommandLine, context: ActionContext): Promise<Evidence> {
  const { env, inputs, folder, mask, cancel } = context;
  if (onOff.parse(inputs.comment || 'false') === undefined) {
    throw new UsageError(`The input comment must be ${onOff.expects}, not ${JSON.stringify(inputs.comment)}.`);
  }
  const flags = [...(await instructionFlags(commandLine, context)), ...commandLine.flags];
  const keys = keyVariables(inputs);
  const childEnv = { ...jobEnvironment(env), ...keys };
  cancel.throwIfAborted();
  const evidence = await gatherEvidence(
    await runChild({ ...commandLine, flags }, childEnv, folder, cancel),
    childEnv,
    mask,
  );
  if (evidence.result.status === 'usage_error' && readTrigger(env).isFromFork && Object.keys(keys).length === 0) {
    context.warn(
      'GitHub gives no secrets to a pull request from a fork, so the key is empty. Skip this job for forks.',
    );
  }
  return evidence;
}

async function publish(
  { run, source, result }: Evidence,
  { env, inputs, mask, cancel, warn }: ActionContext,
): Promise<void> {
  const timeline = readTimeline(run, source);
  if (env.GITHUB_STEP_SUMMARY) fs.appendFileSync(env.GITHUB_STEP_SUMMARY, mask.hide(toSummary(run, timeline)));
  // A newer run is the usual cause of a cancel, and the comment is then that one's.
  if (!onOff.parse(inputs.comment) || cancel.aborted || result.status === 'locked') return;
  const { number } = readTrigger(env);
  if (number === undefined) return warn('There is no comment, since this event has no pull request or issue.');
  const { COMMENT_BYTES, keepComment } = await import('./comment.ts');
  const setup = { env, token: inputs['github-token'], number, key: inputs['comment-key'], signal: cancel };
  await keepComment(mask.hide(toSummary(run, timeline, COMMENT_BYTES)), setup).catch((error) =>
    warn(`The comment could not be written. ${messageOf(error)}`),
  );
}

/** Returns the exit code, which is print mode's own. */
export async function runAction(env: Environment, ending: AbortController): Promise<number> {
  watchForEndings(ending);
  const cancel = ending.signal;
  const inputs = readInputs(env);
  const secrets = [inputs['anthropic-api-key'], inputs['openai-api-key'], inputs['github-token']];
  const mask = createMask(secrets.filter((secret) => secret.length >= SHORTEST_SECRET));
  const warn = (text: string): void =>
    void process.stderr.write(`${annotation('warning', { title: 'BoldCreate' }, mask.hide(text))}\n`);
  const setOutputs = openOutputs(env);
  setOutputs(KILLED);
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(env.RUNNER_TEMP || os.tmpdir(), 'boldcreate-')));
  const ownDir = path.join(folder, 'output');
  const context: ActionContext = { env, inputs, folder, mask, cancel, warn };

  let commandLine: CommandLine | undefined;
  let evidence: Evidence;
  try {
    commandLine = toCommandLine(inputs, folder, ownDir);
    setOutputs(reportOutputs(commandLine.place('outputDir') || ownDir, commandLine.place('junit')));
    evidence = await runJob(commandLine, context);
  } catch (error) {
    evidence = ofUnstarted(endingOf(error), mask);
  }
  setOutputs(verdictOutputs(evidence, commandLine));
  try {
    setOutputs(await completeReports({ ...evidence, source: { ...evidence.source, warn } }, commandLine, ownDir));
    await publish(evidence, context);
  } catch (error) {
    warn(`The reports could not be completed. ${messageOf(error)}`);
  }
  return evidence.result.exit_code;
}
