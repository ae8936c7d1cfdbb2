// Why a patch may not be handed out. It cannot be masked, since it would then not apply, or would damage a file.
import fs from 'node:fs';
import { type AskGit, findInFiles } from '../git/committed-text.ts';
import { findEncrypted } from '../git/encrypted-files.ts';
import type { Shadow } from '../git/shadow.ts';
import type { Source } from '../text/find-words.ts';
import type { Mask } from '../text/mask.ts';
import { nameSome } from './tree-start.ts';

export interface PatchSearch {
  shadow: Shadow;
  mask: Mask;
  signal: AbortSignal;
}

/** With more than this in a patch, the rest is not searched, and the patch is withheld. */
const MOST_SECRETS = 10_000;

async function secretsIn(files: string[], { mask, signal }: PatchSearch): Promise<Map<string, Source>> {
  const secrets = new Map<string, Source>();
  for (const file of files) {
    let overlap = '';
    for await (const chunk of fs.createReadStream(file, { encoding: 'utf8', signal, highWaterMark: 2 ** 18 })) {
      // Without its NULs, text in UTF-16 reads like any other.
      const text: string = overlap + chunk.replaceAll('\0', '');
      // The first to be found is the known secret, which has the better name.
      for (const { from, to, source } of mask.find(text).reverse()) secrets.set(text.slice(from, to), source);
      if (secrets.size > MOST_SECRETS) return secrets;
      overlap = text.slice(-mask.reach);
    }
  }
  return secrets;
}

/** The names of the secrets in `files`. A sample key that was committed before the run gives nothing away. */
async function nameSecrets(files: string[], search: PatchSearch): Promise<string[]> {
  const secrets = await secretsIn(files, search);
  const ask: AskGit = (args, options) => search.shadow.git(args, { ...options, signal: search.signal });
  const samples = [...secrets].flatMap(([text, { kind }]) =>
    kind === 'given' || secrets.size > MOST_SECRETS ? [] : text,
  );
  // After a resume, HEAD may be the agent's own commit. The index is that of the first start.
  for (const text of await findInFiles(ask, await findInFiles(ask, samples, 'HEAD'), '--cached')) secrets.delete(text);
  return [...new Set([...secrets.values()].map(({ name }) => name))];
}

/** Why the patch of `paths`, whose text and binary content are in `files`, is withheld. Undefined where it is not. */
export async function whyWithheld(paths: string[], files: string[], search: PatchSearch): Promise<string | undefined> {
  const [encrypted, names] = await Promise.all([
    findEncrypted(search.shadow, paths, search.signal),
    nameSecrets(files, search),
  ]);
  if (encrypted.length > 0) {
    return `The patch was withheld, because it would show in clear what git stores encrypted: ${nameSome(encrypted)}; keep the agent from changing that with --protect.`;
  }
  if (names.length === 0) return undefined;
  return `The patch was withheld, because it holds a secret (${nameSome(names)}); keep secrets out of changed files, or have git ignore those files.`;
}
