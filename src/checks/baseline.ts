// Reads --baseline: the findings that were known before this run.
import fs from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { messageOf, UsageError } from '../core/errors.ts';
import { FINDING_STATES, type Finding, type FindingState, SEVERITIES } from '../core/events.ts';
import { foldRun } from '../core/run.ts';
import type { Settings } from '../settings/settings.ts';
import { parseUserJson, readUserFile } from '../settings/user-files.ts';
import { readTranscript } from '../workspace/transcript.ts';
import { findRun } from '../workspace/workspace.ts';

export interface KnownFinding extends Omit<Finding, 'fingerprint'> {
  fingerprint?: string;
  state: FindingState;
  /** What people wrote under it. */
  replies?: string[];
}

const orNothing = <Schema extends v.GenericSchema>(
  schema: Schema,
): v.GenericSchema<unknown, v.InferOutput<Schema> | undefined> =>
  v.optional(
    v.pipe(
      v.unknown(),
      v.transform((value) => (value === null || value === '' ? undefined : value)),
      v.optional(schema),
    ),
  );
const word = <Word extends string>(words: readonly Word[]): v.GenericSchema<string, Word> =>
  v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(words));
const text = orNothing(v.pipe(v.string(), v.trim()));
const lineNumber = orNothing(v.pipe(v.number(), v.integer(), v.minValue(1)));

const ENTRY = v.pipe(
  v.object({
    ...{ title: text, detail: text, file: text, rule: text, fingerprint: text, line: lineNumber, end_line: lineNumber },
    severity: orNothing(word(SEVERITIES)),
    state: orNothing(word(FINDING_STATES)),
    code: orNothing(v.object({ line: v.number(), lines: v.array(v.string()) })),
    carry: orNothing(v.boolean()),
    replies: orNothing(v.array(v.string())),
  }),
  v.check(({ title, rule, fingerprint }) => Boolean(title || rule || fingerprint), 'it needs a title or a rule'),
);
const BASELINE = v.object({ findings: v.array(ENTRY) });

/** Where two baselines hold one finding, the later state in this list stands. */
const PRECEDENCE: FindingState[] = ['fixed', 'open', 'accepted'];

function toKnown({ carry, state, ...entry }: v.InferOutput<typeof ENTRY>): KnownFinding[] {
  // A problem that was fixed and comes back is a new one.
  if (state === 'fixed' && !carry) return [];
  const title = entry.title || entry.rule || `Finding ${entry.fingerprint}`;
  const own = state === undefined || state === 'new' ? 'open' : state;
  // An open finding of unknown gravity must not slip under --fail-on.
  const severity = entry.severity ?? (carry && own === 'open' ? 'critical' : 'info');
  return [{ ...entry, title, severity, detail: entry.detail || title, state: carry ? own : 'accepted' }];
}

function readRun(settings: Settings, reference: string): unknown {
  try {
    const run = foldRun(readTranscript(findRun(settings, reference)));
    if (!run.start) throw new Error('Its transcript holds no run.');
    return { findings: [...run.findings.values()] };
  } catch (error) {
    throw new UsageError(`Cannot use --baseline ${reference}, as a JSON file or as a run. ${messageOf(error)}`);
  }
}

async function readBaseline(settings: Settings, reference: string): Promise<KnownFinding[]> {
  const file = path.resolve(settings.cwd, reference);
  const source = `--baseline ${reference}`;
  const isFile = fs.existsSync(file) && !fs.statSync(file).isDirectory();
  const value = isFile
    ? await parseUserJson(await readUserFile(file, '--baseline'), source)
    : readRun(settings, reference);
  const parsed = v.safeParse(BASELINE, value, { abortEarly: true });
  if (parsed.success) return parsed.output.findings.flatMap(toKnown);
  const [issue] = parsed.issues;
  const [, at, field] = v.getDotPath(issue)?.split('.') ?? [];
  if (at === undefined) throw new UsageError(`${source} must hold { "findings": [...] }, as result.json does.`);
  throw new UsageError(
    `${source} has a bad ${field ? `${field} in ` : ''}finding ${Number(at) + 1}: ${issue.message}.`,
  );
}

/** The findings of all baselines, each once. */
export async function readBaselines(settings: Settings): Promise<KnownFinding[]> {
  const all = new Map<string, KnownFinding>();
  for (const reference of settings.baseline ?? []) {
    for (const each of await readBaseline(settings, reference)) {
      const key = each.fingerprint ?? JSON.stringify([each.title, each.rule, each.file, each.line]);
      const earlier = all.get(key);
      if (!earlier || PRECEDENCE.indexOf(each.state) >= PRECEDENCE.indexOf(earlier.state)) all.set(key, each);
    }
  }
  return [...all.values()];
}
