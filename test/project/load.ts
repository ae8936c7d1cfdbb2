import { loadProject } from '../../src/project/project.ts';
import { loadSettings } from '../../src/settings/settings.ts';
import { gitIn } from '../support/spawn.ts';

/** Writes the files and commits them. */
export function commit(place, files) {
  for (const [file, content] of Object.entries(files)) place.write(file, content);
  place.sh('git add -A; git commit -qm more');
}

/** The project, with its inventory. A flag's value is its text, and one that is undefined is not given. */
export async function load(place, { cwd = place.cwd, ...given } = {}) {
  const flags = Object.fromEntries(
    Object.entries(given).flatMap(([key, text]) => (text === undefined ? [] : [[key, [text]]])),
  );
  const project = await loadProject(await loadSettings(flags, { cwd, env: place.cleanEnv }), gitIn(place), 'SESSION');
  return {
    ...project,
    ...project.inventory.take(),
    files: [...project.prompt.matchAll(/^# (.+)/gm)].map(([, file]) => file),
  };
}

/** Values of --instructions-from: the working tree, and a commit. */
export const SOURCES = [undefined, 'HEAD'];
