import fs from 'node:fs';
import path from 'node:path';
import { isExported } from '../reports/export/export-folder.ts';
import { toAnnotations } from '../reports/terminal/annotations.ts';
import { rewriteReports } from '../reports/write-reports.ts';
import type { Environment } from '../settings/settings.ts';
import { JUNIT_FILE } from '../workspace/workspace.ts';
import type { CommandLine } from './command-line.ts';
import type { Evidence } from './evidence.ts';

export type Outputs = Record<string, string>;

/** Gives the function that sets outputs. The step's file is written anew each time, so it holds each name once. */
export function openOutputs({ GITHUB_OUTPUT: file }: Environment): (outputs: Outputs) => void {
  const all: Outputs = {};
  // No text can end its value early, since none can know this.
  const end = `boldcreate-${crypto.randomUUID()}`;
  const entry = ([name, value]: [string, string]): string =>
    /[\r\n]|<</.test(value) ? `${name}<<${end}\n${value}\n${end}\n` : `${name}=${value}\n`;
  return (outputs) => {
    if (file) fs.writeFileSync(file, Object.entries(Object.assign(all, outputs)).map(entry).join(''));
  };
}

export function verdictOutputs({ result, run }: Evidence, commandLine: CommandLine | undefined): Outputs {
  const sarif = run.start && commandLine?.place('sarif');
  return {
    result: result.result,
    status: result.status,
    'exit-code': String(result.exit_code),
    'session-id': result.session_id ?? '',
    'cost-usd': String(result.total_cost_usd ?? ''),
    patch: run.patch?.changed.length ? run.patch.file : '',
    sarif: sarif && fs.existsSync(sarif) ? sarif : '',
    'structured-output': 'structured_output' in result ? result.result : '',
  };
}

export function reportOutputs(outputDir: string, junit = path.join(outputDir, JUNIT_FILE)): Outputs {
  return { 'output-dir': outputDir, junit };
}

/** Writes the reports that print mode could not, and says where they are. `ownDir` serves where the user's paths fail. */
export async function completeReports(
  evidence: Evidence,
  commandLine: CommandLine | undefined,
  ownDir: string,
): Promise<Outputs> {
  const { run, source, result, isReported } = evidence;
  const outputDir = commandLine?.place('outputDir') || ownDir;
  const junit = commandLine?.place('junit') || undefined;
  if (!isReported) {
    process.stderr.write(`${toAnnotations(run).join('\n')}\n`);
    await rewriteReports(run, { outputDir, junit }, source).catch(() => {});
  }
  // The folder of a locked-out run belongs to the run that holds the lock.
  const isThere = result.status !== 'locked' && isExported(outputDir, JUNIT_FILE);
  if (!isThere) await rewriteReports(run, { outputDir: ownDir }, source);
  return reportOutputs(isThere ? outputDir : ownDir, junit && fs.existsSync(junit) ? junit : undefined);
}
