import type { Capability, RunContext } from '../agent/capability.ts';
import type { Checked } from '../core/events.ts';
import { RESULT_LIMIT } from '../core/tool.ts';
import type { Settings } from '../settings/settings.ts';
import { clip } from '../text/cut.ts';
import { tagged } from '../text/tagged.ts';
import { plural } from '../text/units.ts';
import { runVerify } from './verify.ts';

const bullets = (items: string[]): string => items.map((item) => `\n- ${item}`).join('');

function brief({ verify, expect, jsonSchema }: Settings, treeRules: string[], wantsFindings: boolean): string {
  return [
    verify &&
      `After you answer, background commands are stopped and these checks are run. The job is done only if they pass, so fix causes and never weaken a check:${bullets(verify)}`,
    expect &&
      `After you answer, a second agent judges from the files and your commands whether this holds:${bullets(expect)}`,
    ...treeRules,
    wantsFindings &&
      'Report each problem that you find with ReportFinding. One that is only in your answer does not count.',
    jsonSchema && 'Give your answer by calling StructuredOutput, last of all. An answer in text does not count.',
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeFailures(failures: Checked[], attemptsLeft: number): string {
  const share = Math.floor(RESULT_LIMIT / failures.length);
  return [
    'The job is not done yet.',
    ...failures.map(({ reason, output }) => `${reason}\n${tagged('output', clip(output.trimEnd(), share))}`),
    `Fix the cause. The checks can run ${plural(attemptsLeft, 'more time')}.`,
  ].join('\n\n');
}

export async function assembleChecks(deps: RunContext, wantsFindings: boolean): Promise<Capability> {
  const { settings, tasks } = deps;
  const { jsonSchema, protect, patch, verify, expect } = settings;
  const commands = [...new Set(verify)];
  const structured = jsonSchema
    ? await (await import('./structured.ts')).openStructuredOutput(jsonSchema, deps)
    : undefined;
  const findings = wantsFindings && (await (await import('./findings.ts')).openFindings(deps));
  const tree =
    protect || patch || verify || expect
      ? await (await import('./tree-checks.ts')).openTreeChecks(settings, deps)
      : undefined;
  const checkExpectations = expect && (await (await import('./expect.ts')).openExpectations(expect, deps));
  let attemptsLeft = settings.verifyAttempts;

  async function review(): Promise<string | undefined> {
    const reminder = structured?.review();
    if (reminder || !(verify || expect)) return reminder;
    const saidNo = deps.run.claim.reported?.done === false;
    await tasks.stop(tasks.all(), 'checks');
    if (verify) await deps.beforeChange();
    await tree?.beforeVerify();
    const failures = await runVerify(commands, settings, deps);
    // A judge costs money, so it is asked only where it can still decide the run.
    if (checkExpectations && failures.length === 0 && !saidNo)
      failures.push(...(await checkExpectations(await tree?.readDiff())));
    attemptsLeft--;
    // With no way back to the agent, the protected paths and the guards are left to `finish`.
    if (attemptsLeft <= 0 || saidNo || structured?.hasFailed()) return undefined;
    failures.push(...((await tree?.findFailures()) ?? []));
    return failures.length > 0 ? describeFailures(failures, attemptsLeft) : undefined;
  }

  return {
    ...findings,
    mainTools: structured && [structured.tool],
    mainPrompt: brief(settings, tree?.briefing ?? [], wantsFindings),
    isProtected: (file) => tree?.isProtected(file) ?? false,
    review,
    async finish(_hurry: boolean, hardDeadline?: AbortSignal): Promise<void> {
      for (const text of structured?.warnings ?? []) deps.emit({ type: 'note', level: 'warning', text });
      await tree?.finish(hardDeadline);
    },
  };
}
