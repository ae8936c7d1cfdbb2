import * as v from 'valibot';
import type { RunContext } from '../agent/capability.ts';
import { defineTool } from '../core/define-tool.ts';
import { ToolError } from '../core/errors.ts';
import { SEVERITIES } from '../core/events.ts';
import type { Tool } from '../core/tool.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { clip, oneLine } from '../text/cut.ts';
import { createFindingRegister } from './finding-identity.ts';
import { checkPlace } from './finding-place.ts';

/** One tool for the agent and its helpers, so that repeats among them are merged too. */
export function createFindingTool(cwd: string, { emit, mask }: Pick<RunContext, 'emit' | 'mask'>): Tool {
  const root = findRepositoryRoot(cwd) ?? cwd;
  const register = createFindingRegister();
  return defineTool({
    name: 'ReportFinding',
    description: 'Record one problem that you have confirmed. Give its file and line wherever it has them.',
    input: {
      title: v.string(),
      severity: v.picklist(SEVERITIES),
      detail: v.pipe(v.string(), v.description('The evidence and the fix')),
      file: v.optional(v.string()),
      line: v.fallback(v.optional(v.number()), undefined),
      rule: v.optional(
        v.pipe(v.string(), v.description('Its most specific standard ID: an advisory, a CWE or a lint rule')),
      ),
    },
    async run(input, { agent }) {
      const title = oneLine(input.title, 300);
      if (!title) throw new ToolError('title is empty.');
      const { anchor, problem, ...place } = await checkPlace(input, cwd, root);
      const lostPlace = problem ? `\n\n(${oneLine(problem, 300)}.)` : '';
      const detail = (clip(input.detail.trim(), 6000) || title) + lostPlace;
      const rule = oneLine(input.rule ?? '', 200) || undefined;
      const report = { title, severity: input.severity, detail, ...place, rule };
      // Findings in two files that are gone are two findings.
      const mark = anchor ?? (place.file ? undefined : input.file);
      const { finding, isNew } = register(report, mark && mask.hide(mark));
      emit({ type: 'finding', agent, finding });
      const merged = `Merged into "${finding.title}". If it is another problem, give it a title and a rule of its own.`;
      if (!isNew) return { text: merged };
      return { text: problem ? `Recorded without that place, since ${problem}.` : 'Recorded.' };
    },
  });
}
