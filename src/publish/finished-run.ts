// A run as `publish` sees it. Its folder may come from another job, so nothing in it is taken on trust.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { UsageError } from '../core/errors.ts';
import { FINDING_STATES, type Finding, SEVERITIES } from '../core/events.ts';
import { outcome } from '../core/outcome.ts';
import { type Run, unstartedRun } from '../core/run.ts';
import type { Source } from '../reports/stored/logs.ts';
import { readFailedStart, readStoredRun } from '../reports/stored/stored-run.ts';
import type { Settings } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';
import { findRun, PATCH_FILE, RESULT_FILE, TRANSCRIPT_FILE } from '../workspace/workspace.ts';
import { Undelivered } from './delivery.ts';

const LARGEST_PATCH_MB = 50;

export interface FinishedRun {
  run: Run;
  source: Source;
}

export interface Patch {
  /** As a byte string. */
  text: string;
  /** The same for the same edits, wherever in their files they have moved. */
  id: string;
}

const lineNumber = v.optional(v.pipe(v.number(), v.integer(), v.minValue(1)));
export const FINDING = v.object({
  title: v.string(),
  severity: v.picklist(SEVERITIES),
  detail: v.string(),
  file: v.optional(v.string()),
  line: lineNumber,
  end_line: lineNumber,
  suggestion: v.optional(v.string()),
  code: v.optional(v.object({ line: v.number(), lines: v.array(v.string()) })),
  rule: v.optional(v.string()),
  state: v.optional(v.picklist(FINDING_STATES)),
  fingerprint: v.pipe(v.string(), v.maxLength(200)),
});

/** Checks what is posted without escapes, and masks what is posted in a form that no later mask would know. */
export function vetted({ run, source }: FinishedRun): FinishedRun {
  const hide = (_: string, value: unknown): unknown => (typeof value === 'string' ? source.mask.hide(value) : value);
  if (!Object.values(run.usage).every(Number.isFinite)) {
    throw new UsageError('The run is damaged: a count of tokens in it is not a number.');
  }
  const findings = [...run.findings.values()].map((each): [string, Finding] => {
    const parsed = v.safeParse(FINDING, JSON.parse(JSON.stringify(each), hide));
    if (parsed.success) return [parsed.output.fingerprint, parsed.output];
    throw new UsageError(`The run is damaged: a finding in it has a bad ${v.getDotPath(parsed.issues[0]) ?? 'form'}.`);
  });
  return { run: { ...run, answer: source.mask.hide(String(run.answer)), findings: new Map(findings) }, source };
}

/** A link could lead to any file of this machine, and a pipe would never end. */
function refuseOddFiles(folder: string): void {
  for (const file of [TRANSCRIPT_FILE, RESULT_FILE, PATCH_FILE].map((name) => path.join(folder, name))) {
    const isOdd =
      fs.existsSync(folder) &&
      fs.statSync(folder).isDirectory() &&
      fs.lstatSync(file, { throwIfNoEntry: false })?.isFile() === false;
    if (isOdd) throw new UsageError(`${file} is no regular file, so BoldCreate did not write it.`);
  }
}

/** `reference` is an exported folder, a workspace or an ID. */
export function readFinishedRun(where: Pick<Settings, 'home' | 'cwd'>, reference: string, mask: Mask): FinishedRun {
  const folder = path.resolve(where.cwd, reference);
  refuseOddFiles(folder);
  const ending = readFailedStart(folder);
  return ending
    ? { run: unstartedRun(ending), source: { folder, mask } }
    : readStoredRun(findRun(where, reference), mask);
}

/** The patch of a green run. Undefined where it changed nothing. */
export function readPatch({ run, source }: FinishedRun): Patch | undefined {
  const { status, reason } = outcome(run);
  if (status !== 'success')
    throw new Undelivered(`Only a green run's patch is delivered, and this one is ${status}: ${reason}`);
  if (!run.patch) throw new Undelivered('The run has no patch. Run it with --patch.');
  if (run.patch.changed.length === 0) return undefined;
  const file = path.join(source.folder ?? '', PATCH_FILE);
  const stats = source.folder ? fs.lstatSync(file, { throwIfNoEntry: false }) : undefined;
  if (!stats?.isFile()) throw new Undelivered(`${file} is missing. Hand over all of the run's --output-dir.`);
  if (stats.size > LARGEST_PATCH_MB * 2 ** 20) {
    throw new Undelivered(`The patch has more than ${LARGEST_PATCH_MB} MB. Apply it by hand, with git apply.`);
  }
  const bytes = fs.readFileSync(file);
  // A run that 0.1.0 stored has no hash.
  if (run.patch.sha256 && createHash('sha256').update(bytes).digest('hex') !== run.patch.sha256) {
    throw new Undelivered(`${file} is not the patch that the run wrote and checked.`);
  }
  const text = bytes.toString('latin1');
  const edits = text.replace(/(?<=^|\n)(?:index |@@ -)[^\n]*/g, '');
  return { text, id: createHash('sha256').update(edits, 'latin1').digest('hex').slice(0, 32) };
}
