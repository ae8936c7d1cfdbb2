import { text } from 'node:stream/consumers';
import { runAndExit } from '../processes/endings.ts';
import { hideFromProc } from '../processes/own-variables.ts';
import { guardedNames } from '../safety/command-environments.ts';
import { runAction } from './action.ts';

// So that a `pkill node` of the agent's does not find it.
process.title = 'boldcreate';
hideFromProc(guardedNames(process.env));
// scripts/action/start.sh gives the token on stdin.
void runAndExit(async (ending) => runAction({ ...process.env, INPUT_GITHUB_TOKEN: await text(process.stdin) }, ending));
