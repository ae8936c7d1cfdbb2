// `boldcreate review`: works out the change, and then is an ordinary run.
import fs from 'node:fs';
import path from 'node:path';
import { findOwnOutputs } from '../checks/own-outputs.ts';
import { UsageError } from '../core/errors.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { trustCheckout } from '../git/foreign-checkout.ts';
import { createGit, fromByteString, GitError } from '../git/git.ts';
import { Containment } from '../processes/containment.ts';
import { patternFor } from '../safety/path-rules.ts';
import type { Plan, PlanSetup } from '../session/run-job.ts';
import type { Settings } from '../settings/settings.ts';
import { readCiHints } from './ci-hints.ts';
import { coverChange, type FoundChange } from './cover-change.ts';
import { findRange, type Range } from './find-range.ts';
import { History } from './history.ts';
import { judgeFiles } from './left-out.ts';
import { describeMethod, USUAL_JOB } from './prompts.ts';
import { type DiffSetup, readDiff } from './read-diff.ts';
import { createReadHeadTool } from './read-head.ts';
import { countLines } from './shares.ts';

const LONGEST_LOG = 4000;

async function readLog({ ask, range }: DiffSetup): Promise<string> {
  const args = [
    'log',
    '--no-merges',
    '--no-show-signature',
    '-20',
    '--format=* %B',
    `${range.from}..${range.head}`,
    '--',
  ];
  const lines = fromByteString(await ask(args))
    .split('\n')
    .filter((line) => line.trim());
  // Lines stay whole, so that no half of a secret gets past the mask.
  let room = LONGEST_LOG;
  const fits = (line: string): boolean => {
    room -= line.length;
    return room > 0;
  };
  return lines.filter(fits).join('\n');
}

/** As in .gitignore, a bare name counts at any depth, and a folder stands for all that is in it. */
async function compileExclusions(globs: string[] | undefined): Promise<(file: string) => boolean> {
  if (!globs) return () => false;
  const anchored = globs.map((glob) => (/\/./.test(glob) ? glob : `**/${glob}`).replace(/^\.?\/|\/$/g, ''));
  return (await import('../text/glob.ts')).compileGlobs(anchored.flatMap((glob) => [glob, `${glob}/**`]));
}

async function readChange(setup: DiffSetup, exclude: string[] | undefined): Promise<FoundChange> {
  const { root, range } = setup;
  const [diffs, log] = await Promise.all([readDiff(setup), readLog(setup)]);
  const whyLeftOut = diffs.length > 0 ? await judgeFiles(setup, diffs) : undefined;
  const isExcluded = await compileExclusions(exclude);
  const files = diffs.map((each) => {
    const { file, status, old_file, patch } = each;
    return {
      file,
      status,
      old_file,
      ...countLines(patch),
      left_out: isExcluded(file) ? '--exclude' : whyLeftOut?.(each),
    };
  });
  const ends = { base_name: range.base.name, base: range.from, head: range.head, in_tree: range.isInTree };
  return { ...ends, files, root, log, patches: diffs.map(({ patch }) => patch) };
}

function settingsFor(given: Settings, root: string, { base, head, isInTree }: Range): Settings {
  // The change may reach beyond the working folder.
  const wholeRepository = root === given.cwd ? [] : [`Read(${patternFor(root, given.cwd)}/**)`];
  return {
    ...given,
    findings: true,
    base: base.tip,
    head: isInTree ? undefined : head,
    // Even in a sandbox, a command could run the commit's code.
    unlisted: isInTree ? given.unlisted : 'refuse',
    instructionsFrom: given.instructionsFrom ?? base.tip,
    allowedTools: [...(given.allowedTools ?? []), ...wholeRepository],
  };
}

async function planWith(containment: Containment, given: Settings, setup: PlanSetup): Promise<Plan> {
  const { workspace, signal, note } = setup;
  const root = findRepositoryRoot(given.cwd);
  if (!root) throw new UsageError(`A review needs a git repository, and ${given.cwd} is in none.`);
  const env = await trustCheckout(given, containment.spawnOwn);
  const history = new History({ git: createGit(env, containment.spawnOwn), root, env, signal, note });
  const hints = readCiHints(env);
  const range = await findRange(history, given, hints);
  const scratch = fs.mkdtempSync(path.join(containment.scratch, 'diff-'));
  const isOwnOutput = findOwnOutputs(given, workspace);
  const change = await readChange({ ask: history.ask, root, range, scratch, isOwnOutput }, given.exclude);
  if (change.files.length === 0 && hints.runsOnBase && range.isInTree && !given.base) {
    throw new UsageError(
      'This job is about a pull request that is not checked out. Name it, as in --head refs/pull/12/head.',
    );
  }
  return {
    settings: settingsFor({ ...given, env }, root, range),
    usualPrompt: USUAL_JOB,
    open: (context) => ({
      ...coverChange(change, context),
      tools: range.isInTree ? [] : [createReadHeadTool(root, range.head, context)],
      prompt: describeMethod(change),
    }),
  };
}

/** The change is needed before the run can start, so git runs here under a containment of its own. */
export async function planReview(settings: Settings, setup: PlanSetup): Promise<Plan> {
  const containment = new Containment(settings.env, path.join(setup.workspace, `scratch-${process.pid}-review`));
  setup.cleanup.add(() => containment.close());
  try {
    return await planWith(containment, settings, setup);
  } catch (error) {
    throw error instanceof GitError ? new UsageError(`Cannot work out the change: ${error.message}`) : error;
  } finally {
    await containment.close();
  }
}
