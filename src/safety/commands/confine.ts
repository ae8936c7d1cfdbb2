// Decides whether a script goes to the read-only sandbox, and whether it has the network there.
import path from 'node:path';
import type { ReadOnlyTerms } from '../../core/tool.ts';
import { expandHome, statOf } from '../../disk/real-path.ts';
import { findProgram } from '../../processes/find-shell.ts';
import type { ReadOnlySandbox } from '../../processes/sandbox-read-only.ts';
import type { Environment } from '../../settings/settings.ts';
import { type FilePolicy, placeOf } from '../file-policy.ts';
import { auditKindOf } from './audits.ts';
import { deletionsOf } from './deletions.ts';
import { valuesOf } from './form.ts';
import { readingOf, setsNothing } from './list.ts';
import type { Invocation, ScriptAnalysis } from './steps.ts';
import { withoutTimeout } from './wrappers.ts';

const MOST_NAMED = 200;
const AUDIT_ALONE =
  'An audit has the network only in the working folder, with its usual flags, and joined to nothing but commands such as jq, grep and head. Run it so, with > /tmp/FILE, and work on that file in the next call.';

/** Whether it is plain beforehand that the script would fail there, or would be misled by what it cannot see. */
function needsMore(analysis: ScriptAnalysis, sandbox: ReadOnlySandbox): boolean {
  if (!analysis.isUnderstood) return false;
  const real = (cwd: string, file: string): string => placeOf(cwd, file).real;
  const writes = [
    ...analysis.files.filter((each) => each.writes).map(({ cwd, file }) => real(cwd, file)),
    ...analysis.steps.flatMap((step) => deletionsOf(step)?.map((place) => place.real) ?? []),
  ];
  const reads = [
    ...analysis.files.filter((each) => !each.writes).map(({ cwd, file }) => real(cwd, file)),
    ...analysis.steps.flatMap(({ argv, cwd }) => {
      const reading = readingOf(withoutTimeout(argv), cwd);
      return typeof reading === 'string' ? [] : reading.paths.map((file) => real(reading.cwd, file));
    }),
  ];
  return (
    writes.some((file) => !sandbox.isTemporary(file) && !/^\/(dev|proc)\//.test(file)) ||
    reads.some((file) => !sandbox.isTemporary(file) && sandbox.hides(file) && statOf(file))
  );
}

/** Whether the step runs no code that the agent wrote. In the sandbox it can write such code only in /tmp. */
function isFitForNetwork(step: Invocation, files: FilePolicy): boolean {
  const argv = withoutTimeout(step.argv);
  const reading = readingOf(argv, step.cwd);
  const isListed = typeof reading !== 'string' && files.isInside(reading.cwd);
  const isTee = /^tee( -a)?( \/tmp\/\w[\w.-]*)+$/.test(valuesOf(argv).join(' '));
  return setsNothing(step) && files.isInside(step.cwd) && (isListed || isTee || auditKindOf(argv) === 'audit');
}

function usesNetwork({ argv, cwd }: Invocation): boolean {
  const reading = readingOf(withoutTimeout(argv), cwd);
  const words = valuesOf(argv);
  // Cargo then needs the user's own store of packages, which an audit does not use.
  if (words.includes('cargo') && words.some((word) => /^--(offline|frozen|no-fetch)$/.test(word))) return false;
  return auditKindOf(withoutTimeout(argv)) !== undefined || (typeof reading !== 'string' && !!reading.usesNetwork);
}

function namedPaths({ steps, files: redirected }: ScriptAnalysis, { files: { userHome }, env }: Setting): string[] {
  const named = [
    ...redirected,
    ...steps.flatMap(({ argv, cwd }) =>
      valuesOf(argv).flatMap((word) => word.split(/[\s'"`()=,;]+/).map((file) => ({ cwd, file }))),
    ),
  ].filter(({ file }) => file);
  const paths = named.slice(0, MOST_NAMED).map(({ cwd, file }) => path.resolve(cwd, expandHome(file, userHome)));
  const programs = steps.slice(0, MOST_NAMED).flatMap(({ argv }) => findProgram(argv[0]?.value ?? '', env) ?? []);
  return [...new Set([...paths, ...programs])];
}

interface Setting {
  files: FilePolicy;
  env: Environment;
  sandbox: ReadOnlySandbox;
  /** False under --sandbox, which is asked for to have no network. */
  auditsHaveNetwork: boolean;
}

/** Undefined where the sandbox is of no use to the script. `rule` would let it run outside. */
export function termsFor(analysis: ScriptAnalysis, rule: string, setting: Setting): ReadOnlyTerms | undefined {
  const { files, sandbox, auditsHaveNetwork } = setting;
  if (needsMore(analysis, sandbox)) return undefined;
  const hasAudit = auditsHaveNetwork && analysis.steps.some(usesNetwork);
  const isAudit = hasAudit && analysis.isUnderstood && analysis.steps.every((step) => isFitForNetwork(step, files));
  return {
    rule,
    isAudit,
    advice: hasAudit && !isAudit ? AUDIT_ALONE : undefined,
    findHidden: () =>
      namedPaths(analysis, setting).find((file) => statOf(file) && sandbox.hides(placeOf('/', file).real)),
  };
}
