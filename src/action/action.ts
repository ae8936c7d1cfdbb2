import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { endingOf, messageOf } from '../core/errors.ts';
import { type Ending, exitCode } from '../core/status.ts';
import { watchForEndings } from '../processes/endings.ts';
import { readTimeline } from '../reports/stored/timeline.ts';
import { toSummary } from '../reports/summary.ts';
import { annotation } from '../reports/terminal/annotations.ts';
import type { Environment } from '../settings/settings.ts';
import { createShapeMask } from '../text/shapes.ts';
import { openCheckout } from './checkout.ts';
import { runChild } from './child.ts';
import { type CommandLine, toCommandLine } from './command-line.ts';
import type { ActionContext, Work } from './context.ts';
import { type Evidence, gatherEvidence, ofUnstarted } from './evidence.ts';
import { readTrigger } from './github-event.ts';
import { isOn, jobEnvironment, keyVariables, readInputs } from './inputs.ts';
import { completeReports, openOutputs, reportOutputs, verdictOutputs } from './outputs.ts';

const SHORTEST_SECRET = 8;
/** They stand only if this process is killed before it can say more. */
const KILLED = { status: 'interrupted', 'exit-code': '137' };

/** A pull request must not write the instructions under which it is judged. */
async function instructionFlags(commandLine: CommandLine, context: ActionContext): Promise<string[]> {
  const { env, cancel, warn } = context;
  const commit = readTrigger(env).trustedCommit;
  if (
    commit === undefined ||
    commandLine.given('instructionsFrom') !== undefined ||
    commandLine.flags.includes('--bare')
  )
    return [];
  if (await openCheckout(commandLine.cwd, context).obtain(commit)) return [`--instructions-from=${commit}`];
  cancel.throwIfAborted();
  warn(
    `The base commit ${commit} could not be fetched, so the project's instructions, skills and deny rules are not read. Check out with fetch-depth: 0.`,
  );
  return ['--instructions-from=none'];
}

async function runJob(commandLine: CommandLine, context: ActionContext): Promise<Evidence> {
  const { env, inputs, folder, mask, cancel } = context;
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

/** A plain run loads no code that talks to the forge. */
async function planWork(context: ActionContext): Promise<Work | undefined> {
  const { inputs } = context;
  const needsForge = [
    inputs.publish,
    inputs.from,
    inputs.trigger,
    inputs['failed-logs'],
    isOn(inputs, 'review'),
    isOn(inputs, 'comment'),
  ];
  if (!needsForge.some(Boolean)) return { inputs, flags: [], deliver: async () => [] };
  return (await import('./forge-work.ts')).planForgeWork(context);
}

/** Gives the exit code: the run's own, unless that is 0 and something was not delivered. */
async function deliver(evidence: Evidence, work: Work, context: ActionContext, ownCode: number): Promise<number> {
  const { cancel, mask, setOutputs } = context;
  // A newer run is the usual cause of a cancel, and the pull request is then that one's.
  const isWanted = !cancel.aborted && evidence.result.status !== 'locked';
  const problems = isWanted ? await work.deliver(evidence).catch((error) => [messageOf(error)]) : [];
  for (const each of problems)
    process.stderr.write(`${annotation('error', { title: 'BoldCreate' }, mask.hide(each))}\n`);
  if (ownCode !== 0 || (problems.length === 0 && (isWanted || !context.inputs.publish))) return ownCode;
  const ending: Ending = cancel.aborted ? endingOf(cancel.reason) : { status: 'failed', reason: '' };
  setOutputs({ status: ending.status, 'exit-code': String(exitCode(ending)) });
  return exitCode(ending);
}

/** Publishes an earlier job's run. The step then tells of the delivery, since that job told of the run. */
function publishEarlier(evidence: Evidence, work: Work, context: ActionContext): Promise<number> {
  context.setOutputs({ ...verdictOutputs(evidence, undefined), patch: '', status: 'success', 'exit-code': '0' });
  return deliver(evidence, work, context, 0);
}

/** Returns the exit code. */
export async function runAction(env: Environment, ending: AbortController): Promise<number> {
  watchForEndings(ending);
  const cancel = ending.signal;
  const inputs = readInputs(env);
  const secrets = [inputs['anthropic-api-key'], inputs['openai-api-key'], inputs['github-token']];
  const mask = createShapeMask(secrets.filter((secret) => secret.length >= SHORTEST_SECRET));
  const warn = (text: string): void =>
    void process.stderr.write(`${annotation('warning', { title: 'BoldCreate' }, mask.hide(text))}\n`);
  const setOutputs = openOutputs(env);
  setOutputs(KILLED);
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(env.RUNNER_TEMP || os.tmpdir(), 'boldcreate-')));
  const ownDir = path.join(folder, 'output');
  const context: ActionContext = { env, inputs, folder, mask, cancel, warn, setOutputs };

  let commandLine: CommandLine | undefined;
  let evidence: Evidence;
  let work: Work | undefined;
  try {
    work = await planWork(context);
    if (!work) {
      setOutputs({ status: 'skipped', 'exit-code': '0' });
      return 0;
    }
    if (work.earlier) return await publishEarlier(work.earlier, work, context);
    commandLine = toCommandLine(work.inputs, folder, ownDir, work.flags);
    setOutputs(reportOutputs(commandLine.place('outputDir') || ownDir, commandLine.place('junit')));
    evidence = await runJob(commandLine, context);
  } catch (error) {
    evidence = ofUnstarted(endingOf(error), mask);
  }
  setOutputs(verdictOutputs(evidence, commandLine));
  try {
    setOutputs(await completeReports({ ...evidence, source: { ...evidence.source, warn } }, commandLine, ownDir));
    const { run, source } = evidence;
    if (env.GITHUB_STEP_SUMMARY)
      fs.appendFileSync(env.GITHUB_STEP_SUMMARY, mask.hide(toSummary(run, readTimeline(run, source))));
  } catch (error) {
    warn(`The reports could not be completed. ${messageOf(error)}`);
  }
  const { exit_code } = evidence.result;
  return work && !work.earlier ? deliver(evidence, work, context, exit_code) : exit_code;
}
