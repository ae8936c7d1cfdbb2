import path from 'node:path';
import * as v from 'valibot';
import type { Capability, RunContext } from '../agent/capability.ts';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import { type Finding, SEVERITIES } from '../core/events.ts';
import type { Tool } from '../core/tool.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { clip, fits, oneLine } from '../text/cut.ts';
import type { KnownFinding } from './baseline.ts';
import { readEarlierFindings } from './earlier-findings.ts';
import { filesInCommit, filesInTree } from './finding-files.ts';
import { FindingRegister, type Report } from './finding-identity.ts';
import { type CheckedPlace, Places } from './finding-place.ts';
import { createFixedTool, describeKnown, type ShownFinding } from './known-findings.ts';

const LONGEST_SUGGESTION = 6000;
/** The lines of such a finding may hold a secret that no mask knows, and reports are read by many. */
const ABOUT_A_SECRET =
  /\bcwe-(798|259|321)\b|(hard.?coded|committed|leaked|exposed).*(secret|passw|credential|token|key)|(secret|passw|credential|token|key).*(hard.?coded|committed)/i;

const described = (text: string): v.GenericSchema<string> => v.pipe(v.string(), v.description(text));
const INPUT = {
  title: v.string(),
  severity: v.picklist(SEVERITIES),
  detail: described('The evidence and the fix'),
  file: v.optional(v.string()),
  line: v.fallback(v.optional(v.number()), undefined),
  end_line: v.fallback(v.optional(v.number()), undefined),
  suggestion: v.optional(described('Code that replaces the whole of line to end_line, with its indentation')),
  rule: v.optional(described('Its most specific standard ID: an advisory, a CWE or a lint rule')),
};

interface Findings {
  root: string;
  places: Places;
  register: FindingRegister;
}

/** Models often put code in a fence, which would end up in the file. */
function cleanSuggestion(text: string | undefined): string | undefined {
  const code = text?.replace(/\r\n/g, '\n').replace(/^```\w*\n((?:(?!```).*\n)*)```\s*$/, '$1');
  return code?.trim() && fits(code, LONGEST_SUGGESTION) ? code.replace(/\n$/, '') : undefined;
}

function describeRepeat({ title, state }: Finding): string {
  const what = state === 'new' ? 'Merged into' : `This is already known, as the ${state} finding`;
  return `${what} "${title}". If it is another problem, give it a title and a rule of its own.`;
}

function toReport(input: Report, place: CheckedPlace, mayRead: (file: string) => boolean): Report {
  const { title, severity } = input;
  const { file, line, end_line, code, problem } = place;
  const lostPlace = problem ? `\n\n(${oneLine(problem, 300)}.)` : '';
  const detail = (clip(input.detail.trim(), 6000) || title) + lostPlace;
  const rule = oneLine(input.rule ?? '', 200) || undefined;
  const mayShow = code && file && mayRead(file) && !ABOUT_A_SECRET.test(`${rule} ${title}`);
  // On other lines than those it was written for, a suggestion would break the code.
  const suggestion = code && !problem ? cleanSuggestion(input.suggestion) : undefined;
  return { title, severity, detail, file, line, end_line, rule, suggestion, code: mayShow ? code : undefined };
}

function createFindingTool({ root, places, register }: Findings, context: RunContext): Tool {
  const { emit, mask } = context;
  return defineTool({
    name: 'ReportFinding',
    description: 'Record one problem that you have confirmed. Give its file and line wherever it has them.',
    input: INPUT,
    async run(input, { agent }) {
      const title = oneLine(input.title, 300);
      if (!title) throw new ToolError('title is empty.');
      const place = await places.check({ ...input, end_line: input.end_line || undefined });
      const { anchor, problem } = place;
      if (problem && context.model.recording?.isFromFirstRelease) throw new ToolError(`${problem}.`);
      const report = toReport({ ...input, title }, place, (file) => context.mayRead(path.join(root, file)));
      // Findings in two files that are gone are two findings.
      const { finding, isNew } = register.report(report, place.file ? anchor : input.file && mask.hide(input.file));
      emit({ type: 'finding', agent, finding });
      if (!isNew) return { text: describeRepeat(finding) };
      return { text: problem ? `Recorded without that place, since ${problem}.` : 'Recorded.' };
    },
  });
}

/** Registers a finding of the baseline at the place that its line has now. */
async function addKnown({ replies, ...known }: KnownFinding, all: Findings): Promise<ShownFinding> {
  const text = known.line === undefined ? undefined : known.code?.lines[known.line - known.code.line];
  const named = { ...known, file: known.file && path.resolve(all.root, known.file) };
  const { anchor, line, end_line, file = known.file } = await all.places.check(named, text);
  // The stored lines move with it. Fresh ones could show what the agent may not read.
  const moved = known.code && line && known.line && { ...known.code, line: known.code.line + line - known.line };
  const finding = all.register.addKnown({ ...known, file, line, end_line, code: moved || undefined }, anchor);
  return { finding, replies };
}

/** One register for the agent and its helpers, so that repeats among them are merged too. */
export async function openFindings(context: RunContext): Promise<Pick<Capability, 'tools' | 'input'>> {
  const { settings, emit, mask } = context;
  const root = findRepositoryRoot(settings.cwd) ?? settings.cwd;
  const findFile = settings.head ? filesInCommit(context.git, root, settings.head) : filesInTree(root);
  // A review's diff names its files from the root.
  const places = new Places({ folders: settings.base ? [root, settings.cwd] : [settings.cwd, root], findFile, mask });
  const all = { root, places, register: new FindingRegister() };
  const baseline = settings.baseline ? await (await import('./baseline.ts')).readBaselines(settings) : [];
  const known: ShownFinding[] = [];
  for (const each of baseline) known.push(await addKnown(each, all));
  // The baseline has the last word on a finding that it holds.
  const earlier = readEarlierFindings(context.workspace).filter((each) => !all.register.knows(each));
  for (const each of earlier) {
    const fingerprint = all.register.isTaken(each.fingerprint) ? undefined : each.fingerprint;
    known.push(await addKnown({ ...each, fingerprint, state: 'open' }, all));
  }
  for (const { finding } of known) emit({ type: 'finding', agent: 'main', finding, from_baseline: true });
  const input = describeKnown(known, mask);
  return { tools: [createFindingTool(all, context), ...(input ? [createFixedTool(all.register, emit)] : [])], input };
}
