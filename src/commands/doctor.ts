// boldcreate doctor: tries each thing that a run depends on, and says how to mend what fails.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../core/errors.ts';
import { emptyRun } from '../core/run.ts';
import type { Spawn } from '../core/spawn.ts';
import { startStopwatch } from '../core/time.ts';
import { createGit } from '../git/git.ts';
import { METHODS } from '../models/credentials/methods.ts';
import { endpointOf } from '../models/endpoint.ts';
import { TransientError } from '../models/faults.ts';
import { engineFolder } from '../models/local/install.ts';
import { chooseModel, type ModelName } from '../models/model-name.ts';
import { openWithoutRetries } from '../models/open-model.ts';
import { Containment } from '../processes/containment.ts';
import { findShell } from '../processes/find-shell.ts';
import { openSandbox } from '../processes/sandbox.ts';
import { NAMESPACES_HINT } from '../processes/sandbox-support.ts';
import { loadProject, type Project } from '../project/project.ts';
import { findSecrets } from '../safety/secrets.ts';
import { openReadOnly, type ReadOnlyParts, whyUnlistedAreRefused } from '../session/read-only.ts';
import type { Settings } from '../settings/settings.ts';
import { defuse } from '../text/defuse.ts';
import type { Mask } from '../text/mask.ts';
import { formatDuration } from '../text/units.ts';
import { openHome } from '../workspace/workspace.ts';

/** A `note` is worth knowing, and stops no run with these settings. */
interface Diagnosis {
  level: 'ok' | 'note' | 'FAIL';
  text: string;
}

const ANSWER_MS = 60_000;
const QUESTION = 'This is a test of the connection. Reply with the word ok.';
/** Some servers refuse any request that offers a tool, so the test offers one. */
const TOOL = { name: 'Wait', description: 'Does nothing.', parameters: { type: 'object', properties: {} } };

const ok = (text: string): Diagnosis => ({ level: 'ok', text });
const note = (text: string): Diagnosis => ({ level: 'note', text });
const failure = (error: unknown): Diagnosis => ({ level: 'FAIL', text: messageOf(error) });

function checkKey(name: ModelName, { env }: Settings): Diagnosis {
  if (name.provider === 'local') return ok('A local model needs none.');
  const { keyVariable = '', url, signIn } = endpointOf(name, env);
  if (signIn) return ok(`It signs in with ${METHODS[signIn].title}, for ${url.host}.`);
  return ok(env[keyVariable] ? `${keyVariable} is set, for ${url.host}.` : `None is set; ${url.host} may need none.`);
}

async function checkModel(name: ModelName, settings: Settings, spawn: Spawn, mask: Mask): Promise<Diagnosis> {
  const signal = AbortSignal.timeout(ANSWER_MS);
  const model = await openWithoutRetries(name, settings, { note() {}, spawn, mask, run: emptyRun(Date.now()) });
  if (name.provider === 'local') {
    const engine = fs.existsSync(engineFolder(settings.home)) ? 'is installed' : 'will be installed by the first run';
    return note(`${model.name} was not tried, since that could start a large download. Its engine ${engine}.`);
  }
  const elapsed = startStopwatch();
  const history = [{ type: 'message', agent: 'main', kind: 'prompt', text: QUESTION } as const];
  try {
    await model.reply({ agent: 'main', system: '', tools: [TOOL], history, signal });
  } catch (error) {
    if (!signal.aborted && !(error instanceof TransientError)) throw error;
    const why = signal.aborted ? `no reply in ${formatDuration(ANSWER_MS)}` : messageOf(error);
    return failure(`${model.name} is unavailable: ${why}. Check its address and the network, or try again later.`);
  }
  const price = model.unpriced ? ' Its price is unknown: state it with --price IN,OUT.' : '';
  return ok(`${model.name} answered in ${formatDuration(elapsed())}.${price}`);
}

async function checkShell({ env }: Settings, spawn: Spawn): Promise<Diagnosis> {
  const shell = findShell(env);
  const { exited } = await spawn([shell.path, '-c', 'exit 7'], { env: {}, stdio: ['ignore', 'ignore', 'ignore'] });
  if ((await exited).code !== 7) return failure(`${shell.path} cannot run a command. Mend it, or put another on PATH.`);
  return shell.isBash ? ok(shell.path) : note(`${shell.path} is used. Models write for bash: install it.`);
}

function checkHome(settings: Settings): Diagnosis {
  let problem = '';
  const home = openHome(settings, (text) => {
    problem = text;
  });
  return problem ? note(problem) : ok(`${home} can be written.`);
}

function checkProject(settings: Settings, { inventory }: Project): Diagnosis {
  const { loaded, passedOver, warnings } = inventory.take();
  const problems = [...settings.warnings, ...warnings];
  const text = [...loaded, ...passedOver, ...problems].join('\n') || 'No instructions, skills or hooks were found.';
  return problems.length > 0 ? note(text) : ok(text);
}

/** Tries the read-only sandbox, and says what a default run loses without it. */
async function checkReadOnly(settings: Settings, parts: ReadOnlyParts): Promise<Diagnosis> {
  const open = async (): Promise<undefined> => void (await (await openReadOnly(settings, parts)).close());
  const why = (await whyUnlistedAreRefused(settings, parts.containment)) ?? (await open().catch(messageOf));
  if (!why) return ok('It works. In the default mode, unlisted commands run in the read-only sandbox.');
  const lost =
    'refuses all but the listed commands: no awk, xargs or scripts, and no audit with pnpm, Yarn, uv or Poetry';
  const hint = why.includes('bubblewrap') ? ` Install bubblewrap. ${NAMESPACES_HINT}.` : '';
  return note(`The default mode has none (${why}), so it ${lost}.${hint}`);
}

async function checkSandbox(settings: Settings, parts: ReadOnlyParts): Promise<Diagnosis> {
  if (settings.sandbox) await (await openSandbox(settings, { ...parts, spawn: parts.containment.spawn })).close();
  return checkReadOnly(settings, parts);
}

/** Exits 1 if a run with these settings would fail. It makes one small request to the model. */
export async function runDoctor(settings: Settings): Promise<number> {
  const secrets = await findSecrets(settings);
  const { mask } = secrets;
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'boldcreate-doctor-')));
  let containment: Containment | undefined;
  const contain = (): Containment => (containment ??= new Containment(settings.env, path.join(scratch, 'processes')));
  const spawn: Spawn = (argv, options) => contain().spawn(argv, options);
  let isSound = true;
  const report = async (title: string, check: () => Diagnosis | Promise<Diagnosis>): Promise<void> => {
    const { level, text } = await Promise.resolve().then(check).catch(failure);
    const lead = `${level.padEnd(6)}${title.padEnd(9)}`;
    process.stdout.write(defuse(`${lead}${mask.hide(text).replaceAll('\n', `\n${' '.repeat(lead.length)}`)}\n`));
    isSound &&= level !== 'FAIL';
  };
  const name = (): ModelName => chooseModel(settings.model, settings.env);
  try {
    await report('key', () => checkKey(name(), settings));
    await report('model', () =>
      isSound ? checkModel(name(), settings, spawn, mask) : note('Not tried: mend the above.'),
    );
    await report('shell', () => checkShell(settings, spawn));
    await report('home', () => checkHome(settings));
    const project = loadProject(settings, createGit(settings.env, spawn), '');
    // The checkout's deny rules count too.
    const narrowed = (await project.catch(() => undefined))?.settings ?? settings;
    await report('sandbox', () =>
      checkSandbox(narrowed, { workspace: scratch, containment: contain(), secrets, warn() {} }),
    );
    await report('project', async () => checkProject(settings, await project));
  } finally {
    await containment?.close();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
  return isSound ? 0 : 1;
}
