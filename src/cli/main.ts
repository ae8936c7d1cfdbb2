import { outcome } from '../core/outcome.ts';
import { exitCode } from '../core/status.ts';
import { VERSION } from '../core/version.ts';
import { trustInCi } from '../git/foreign-checkout.ts';
import { reportUnstarted, runPrintMode } from '../print-mode/print-mode.ts';
import { type Arguments, parseArguments } from '../settings/arguments.ts';
import { loadSettings } from '../settings/settings.ts';
import { checkArguments } from './check-arguments.ts';

function print(text: string): number {
  process.stdout.write(text);
  return 0;
}

async function runCommand(given: Arguments, ending: AbortController): Promise<number> {
  const { command, words } = given;
  if (given.wantsHelp) return print((await import('./help.ts')).helpText(command));
  if (given.wantsVersion) return print(`${VERSION}\n`);
  await checkArguments(given);
  if (command === 'completion') return print((await import('./completion.ts')).completionScript(words[0]));
  if (command === 'print') return runPrintMode(given.flags, words[0], ending);
  if (command === 'review') {
    return runPrintMode(given.flags, words[0], ending, (await import('../review/review.ts')).planReview);
  }
  const settings = await loadSettings(given.flags, { cwd: '.', env: process.env });
  settings.env = trustInCi(settings);
  switch (command) {
    case 'batch':
      return (await import('../batch/batch.ts')).runBatch(settings, words, given.flags, ending);
    case 'interactive':
      return (await import('../interactive/interactive.ts')).runInteractive(settings, words[0], ending);
    case 'inspect':
      return (await import('../commands/inspect.ts')).runInspect(settings, words);
    case 'publish':
      return (await import('../commands/publish.ts')).runPublish(settings, words[0], ending);
    case 'threads':
      return (await import('../commands/publish.ts')).runThreads(settings, ending);
    case 'doctor':
      return (await import('../commands/doctor.ts')).runDoctor(settings);
    case 'init':
      return (await import('../commands/init/init.ts')).runInit(settings, words);
    case 'clean':
      return (await import('../commands/clean.ts')).runClean(settings);
  }
}

/** Returns the exit code. */
export async function main(argv: string[], ending: AbortController): Promise<number> {
  const given = parseArguments(argv);
  return runCommand(given, ending).catch(async (error) => exitCode(outcome(await reportUnstarted(error, given))));
}
