import path from 'node:path';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { isWithin, statOf } from '../disk/real-path.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import type { Source } from '../text/find-words.ts';
import { isPlaceholder, isWordlike } from '../text/looks.ts';
import type { Mask } from '../text/mask.ts';
import { createShapeMask } from '../text/shapes.ts';
import { type CommandEnvironments, modelKeysIn, toCommandEnvironments } from './command-environments.ts';
import { type Places, STAMP_GRAIN_MS, watchCredentialFiles } from './credential-files.ts';
import { type Candidate, readCredentialFile, readGitCredentials } from './folder-secrets.ts';
import { confidentialParts, isMaskable } from './secret-values.ts';

/** So many folders are searched in a few milliseconds. */
export const NEAREST_FOLDERS = 100;

export interface Secrets extends CommandEnvironments {
  mask: Mask;
  /** Has the mask learn what credential files hold now, since a command may have written one. */
  refreshSecrets(): Promise<void>;
}

export interface SecretSearch {
  /** Credential files of any name. */
  files?: string[];
  /** Leaves all further folders to the first refresh. */
  mostFolders?: number;
}

type Sourced = Candidate & Source;

function inVariables(layers: Environment[]): Sourced[] {
  return layers
    .flatMap((layer) => Object.entries(layer))
    .flatMap(([name, text = '']) => confidentialParts([name, text]).map((value) => ({ name, value, kind: 'given' })));
}

/** Gives a function that reads the secrets of those files that have changed since it last saw them. */
function createFileReader(cwd: string): (files: string[]) => Promise<Sourced[]> {
  const stamps = new Map<string, number>();
  const read = async (file: string): Promise<Sourced[]> => {
    const changedAt = statOf(file)?.ctimeMs ?? 0;
    if (stamps.get(file) === changedAt) return [];
    if (Date.now() - changedAt > STAMP_GRAIN_MS) stamps.set(file, changedAt);
    const shown = isWithin(cwd, file) ? path.relative(cwd, file) : file;
    return (await readCredentialFile(file)).map((each) => ({
      ...each,
      name: `${each.name} in ${shown}`,
      kind: 'file',
    }));
  };
  return async (files) => (await Promise.all(files.map(read))).flat();
}

/** Gives a function that has `mask` learn the candidates that are secrets. Words that the repository has committed are none. */
function createLearner(mask: Mask, { cwd, env }: Places): (candidates: Sourced[]) => Promise<void> {
  const root = findRepositoryRoot(cwd);
  const committed = new Map<string, boolean>();
  const isDoubtful = ({ value, isGuess }: Sourced): boolean => isGuess === true || isWordlike(value);
  return async (candidates) => {
    const likely = candidates.filter(({ value }) => isMaskable(value, cwd));
    const sure = new Set(likely.filter((each) => !isDoubtful(each)).map(({ value }) => value));
    const unasked = [...new Set(likely.map(({ value }) => value))].filter(
      (each) => !sure.has(each) && !committed.has(each),
    );
    if (root && unasked.length > 0) {
      const { findCommittedValues } = await import('./committed-values.ts');
      // Where git cannot be asked, the values stay secret.
      const found = await findCommittedValues(root, env, unasked).catch(() => new Set<string>());
      for (const value of unasked) committed.set(value, found.has(value));
    }
    for (const { value, name, kind } of likely) {
      if (sure.has(value) || !committed.get(value)) mask.learn(value, name, kind);
    }
  };
}

/** Finds the secrets of a run by name and by place. Its mask also knows secrets by their shape. `more` holds variables from elsewhere. */
export async function findSecrets(
  settings: Places & Pick<Settings, 'envFiles'> & Partial<Settings>,
  more: Environment[] = [],
  { files = [], mostFolders }: SecretSearch = {},
): Promise<Secrets> {
  const { env, envFiles, cwd } = settings;
  const layers = [env, ...envFiles, ...more];
  const mask = createShapeMask();
  for (const [name, key] of modelKeysIn(layers)) if (!isPlaceholder(key)) mask.learn(key, name);
  const [listFiles, readFiles, learn] = [
    watchCredentialFiles(settings),
    createFileReader(cwd),
    createLearner(mask, settings),
  ];
  const inPlaces = async (most?: number): Promise<Sourced[]> => [
    ...readGitCredentials(cwd).map(
      (value): Sourced => ({ name: "a credential in git's config", value, kind: 'given' }),
    ),
    ...(await readFiles([...files, ...(await listFiles(most))])),
  ];
  await learn([...inVariables(layers), ...(await inPlaces(mostFolders))]);

  // One refresh runs at a time, and all who ask meanwhile share the next.
  let running = Promise.resolve();
  let next: Promise<void> | undefined;
  const refresh = async (): Promise<void> => {
    next = undefined;
    await learn(await inPlaces());
  };
  const refreshSecrets = (): Promise<void> => (next ??= running = running.then(refresh, refresh));
  return { mask, refreshSecrets, ...toCommandEnvironments(settings, mask) };
}
