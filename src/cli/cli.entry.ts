import { runAndExit } from '../processes/endings.ts';
import { hideFromProc } from '../processes/own-variables.ts';
import { guardedNames } from '../safety/command-environments.ts';
import { main } from './main.ts';

const argv = process.argv.slice(2);
// Takes the prompt out of the process list, where a `pkill -f WORD` of the agent's would find it.
process.title = 'boldcreate';
hideFromProc(guardedNames(process.env));
void runAndExit(async (ending) => {
  const code = process.pid === 1 ? await (await import('../processes/reaper.ts')).runUnderReaper() : undefined;
  return code ?? main(argv, ending);
});
