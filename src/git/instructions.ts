import fs from 'node:fs';
import path from 'node:path';
import { UsageError } from '../core/errors.ts';
import { findRepositoryRoot } from '../disk/checkout.ts';
import { pathFrom } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { readUserFile, type Warn } from '../settings/user-files.ts';
import type { InstructionSource, OpenedFile } from './committed-files.ts';
import type { Git } from './git.ts';

const NAMES = ['AGENTS.md', 'CLAUDE.md'];
const LARGEST_KB = 256;
const LABEL = 'The instructions file';

function workingTree(root: string, warn?: Warn): InstructionSource {
  return {
    async list(folder: string): Promise<string[]> {
      try {
        return fs.readdirSync(path.join(root, folder));
      } catch {
        // A folder may be entered and yet not listed.
        return NAMES;
      }
    },
    async open(file: string): Promise<OpenedFile | undefined> {
      if (!fs.existsSync(path.join(root, file))) return undefined;
      const real = fs.realpathSync.native(path.join(root, file));
      const inside = pathFrom(root, real);
      const stats = fs.statSync(real);
      // The checkout is untrusted: a link must not hand the model the user's files, nor the credentials in .git.
      if (inside === undefined || /(^|\/)\.(git\/|env)/i.test(inside) || !stats.isFile()) return undefined;
      return { size: stats.size, read: () => readUserFile(real, LABEL, warn) };
    },
  };
}

async function* findInstructions(
  source: InstructionSource,
  folders: string[],
): AsyncGenerator<OpenedFile & { file: string }> {
  for (const folder of folders) {
    const present = (await source.list(folder)).sort();
    const spellingsOf = (wanted: string): string[] =>
      present.filter((each) => each.toLowerCase() === wanted.toLowerCase());
    for (const name of NAMES.flatMap(spellingsOf)) {
      const opened = await source.open(folder + name);
      if (!opened) continue;
      yield { file: folder + name, ...opened };
      break;
    }
  }
}

/** The project's instructions for the system prompt, from the repository's root down to the working folder. */
export async function readInstructions(settings: Settings, git: Git, warn?: Warn): Promise<string> {
  const { cwd, bare, instructionsFrom: ref } = settings;
  if (bare || ref?.toLowerCase() === 'none') return '';
  const root = findRepositoryRoot(cwd) ?? cwd;
  const source = ref
    ? await (await import('./committed-files.ts')).openCommit(git, root, ref, LABEL, warn)
    : workingTree(root, warn);
  const steps = (pathFrom(root, cwd) ?? '').split('/').filter(Boolean);
  const folders = ['', ...steps.map((_, at) => `${steps.slice(0, at + 1).join('/')}/`)];
  const sections: string[] = [];
  let total = 0;
  for await (const { file, size, read } of findInstructions(source, folders)) {
    total += size;
    if (total > LARGEST_KB * 1024) {
      throw new UsageError(`With ${file}, the instructions are over ${LARGEST_KB} KB. Shorten them, or use --bare.`);
    }
    const text = (await read()).trim();
    if (text) sections.push(`# ${file}\n\n${text}`);
  }
  return sections.length > 0 ? ["The project's own instructions:", ...sections].join('\n\n') : '';
}
