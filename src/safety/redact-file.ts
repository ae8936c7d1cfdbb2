// What the read-only sandbox shows in place of a file that holds credentials.
import path from 'node:path';
import { findRepository, readSmallFile } from '../disk/checkout.ts';
import { entriesOf } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';
import { MASK, type Mask } from '../text/mask.ts';
import { isEnvFile, watchCredentialFiles } from './credential-files.ts';
import { isSecretName } from './secret-names.ts';

const SETTING = /^(\s*(?:export\s+|[#;]\s*)?)("[^"]*"|[^\s="]+?)(\s*=|:\s|\s)\s*\S/;
const CREDENTIAL_KEY = /(token|passw(or)?d|secret|_auth|authident|extraheader|[:_]key|^key)"?$/i;
const INLINE_CREDENTIAL = /((?:token|password|authident)["']?\s*[=:]\s*)("[^"]*"|'[^']*'|[^\s,}]+)/gi;
/** Tools must still be able to read these, so only their credentials are taken out. */
const TOOL_SETTINGS = /^\.(npmrc|yarnrc(\.yml)?)$/;
const DEEPEST_SUBMODULE = 8;

export const withoutUrlCredentials = (text: string): string => text.replace(/(:\/\/)(?!git@)[^\s/"']*@/g, '$1');

function redactSetting(line: string): string {
  const [, indent = '', key = '', sign = ''] = SETTING.exec(line) ?? [];
  if (!CREDENTIAL_KEY.test(key)) return withoutUrlCredentials(line).replace(INLINE_CREDENTIAL, '$1""');
  // A made-up token would be sent and rejected. In YAML the key stays, since its parent must not be left empty.
  return sign.startsWith(':') ? `${indent}${key}: ""` : '';
}

function redactVariable(line: string): string {
  const [, indent = '', name = '', sign = ''] = SETTING.exec(line) ?? [];
  return isSecretName(name) ? `${indent}${name}${sign}${MASK}` : withoutUrlCredentials(line);
}

/** The text without its credentials. A file that is nothing but credentials becomes one mask. */
export function redactFile(file: string, text: string, mask: Mask): string {
  const name = path.basename(file);
  // Such as UTF-16, in which no line would be recognised.
  if (text.includes('\0')) return `${MASK}\n`;
  if (isEnvFile(file)) return mask.hide(text).replace(/.+/g, redactVariable);
  const isGits = (/\.git\/|gitconfig$/.test(file) && name !== 'credentials') || /^\[core\]/m.test(text);
  if (isGits || TOOL_SETTINGS.test(name)) {
    return mask.hide(text.replace(/.+/g, redactSetting));
  }
  const isPublic =
    /^(ssh|ecdsa)-\S+ .*\s*$/.test(text) || (/-----BEGIN /.test(text) && !/PRIVATE|static key/.test(text));
  return isPublic ? text : `${MASK}\n`;
}

/** The files in which git keeps the address of a remote, or a token for it: its own, and those of submodules. */
function gitFilesIn(folder: string, depth = 0): string[] {
  const config = readSmallFile(path.join(folder, 'config'))?.toString();
  const included = [...(config ?? '').matchAll(/^[ \t]*path[ \t]*=[ \t"]*([^"\r\n]+)/gm)].map(([, file = '']) => file);
  const modules = config === undefined ? folder : path.join(folder, 'modules');
  const inner = depth < DEEPEST_SUBMODULE ? entriesOf(modules).filter((entry) => entry.isDirectory()) : [];
  return [
    ...['config', 'config.worktree', 'credentials', 'FETCH_HEAD', 'logs/HEAD', ...included]
      .map((file) => path.resolve(folder, file))
      .filter((file) => readSmallFile(file)),
    ...inner.flatMap(({ name }) => gitFilesIn(path.join(modules, name), depth + 1)),
  ];
}

/** Gives a function that lists the files which may hold credentials. */
export function listFilesToRedact(settings: Settings): () => Promise<string[]> {
  const list = watchCredentialFiles(settings);
  const gitFolders = [settings.cwd, ...(settings.addDir ?? [])].flatMap(
    (each) => findRepository(each)?.gitFolders ?? [],
  );
  return async () => [...(await list()), ...gitFolders.flatMap((folder) => gitFilesIn(folder))];
}
