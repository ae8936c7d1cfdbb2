// Where credentials are kept. A checkout is untrusted, so nothing here can fail or hang a run.
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { findRepositoryRoot, upwards } from '../disk/checkout.ts';
import { entriesOf, isWithin, statOf } from '../disk/real-path.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { isSecretName } from './secret-names.ts';

const ENV_FILE = /^\.(env(rc|[._-].+)?|flaskenv|dev\.vars(\..+)?|secrets)$|\.env$/i;
/** These are committed and hold placeholders, which the agent must be able to read and write. */
const TEMPLATE = /\b(example|sample|template|dist)\b/i;
const CREDENTIAL_FILES = [
  /^(\.(npmrc|yarnrc(\.yml)?|pypirc|git-credentials|pgpass|my\.cnf|s3cfg|boto|terraformrc|dockercfg)|[._]netrc)$/,
  /^(id_(rsa|dsa|ecdsa|ed25519)[\w-]*|\.vault[-_](token|pass\w*)(\.txt)?|kubeconfig([._-].*)?)$/,
  /\.(pem|key|p8|ppk|tfvars|tfvars\.json|tfstate|tfstate\.backup|kubeconfig)$/,
  /^\.?(credentials|secrets?)\.(json|ya?ml|toml|ini|properties)$|^\.?credentials$|^(auth\.json|nuget\.config)$/,
  /^(gha-creds-.*|gha-kubeconfig-.*|client_secret.*\.json|.*service[-_]?account.*\.json|.*[-_.]credentials\.json)$/,
];
const CREDENTIAL_FILE = new RegExp(CREDENTIAL_FILES.map(({ source }) => source).join('|'), 'i');

/** From the home folder. One that ends in a slash is a folder of such files. */
const IN_HOME = [
  ...['.npmrc', '.yarnrc.yml', '.pypirc', '.netrc', '.git-credentials', '.pgpass', '.my.cnf', '.vault-token'],
  ...['.aws/credentials', '.aws/sso/cache/', '.aws/cli/cache/', '.docker/config.json', '.kube/config'],
  ...['.azure/msal_token_cache.json', '.azure/service_principal_entries.json', '.azure/accessTokens.json'],
  ...['.config/gcloud/application_default_credentials.json', '.config/gh/hosts.yml', '.config/glab-cli/config.yml'],
  ...['.cargo/credentials.toml', '.cargo/credentials', '.gem/credentials', '.m2/settings.xml'],
  ...['.gradle/gradle.properties', '.terraformrc', '.terraform.d/credentials.tfrc.json', '.cache/huggingface/token'],
  ...['.ssh/id_rsa', '.ssh/id_ecdsa', '.ssh/id_ed25519'],
];
const NAMES_A_FILE = /^(KUBECONFIG|NETRC|NPM_CONFIG_USERCONFIG|PGPASSFILE|GOOGLE_GHA_CREDS_PATH)$/i;

/** Other people's code, whose env and key files are samples. */
const SKIPPED_FOLDER =
  /[\\/](\.git|node_modules|site-packages|__pycache__|\.tox|\.gradle|\.pnpm-store)$|^\/(proc|sys)$/;
const MOST_FOLDERS = { inRepository: 200_000, elsewhere: 5000 };
const FOLDERS_PER_PAUSE = 500;
/** A change this soon after the last may not show in a time stamp. */
export const STAMP_GRAIN_MS = 2000;

export const isEnvFile = (file: string): boolean => ENV_FILE.test(path.basename(file));

/** Whether a file of this name usually holds credentials. */
export const isCredentialName = (name: string): boolean =>
  (ENV_FILE.test(name) || CREDENTIAL_FILE.test(name)) && !TEMPLATE.test(name);

function namedByVariables(env: Environment, cwd: string): string[] {
  return Object.entries(env).flatMap(([name, value]) => {
    if (!value) return [];
    if (name === 'DOCKER_CONFIG') return path.resolve(cwd, value, 'config.json');
    if (NAMES_A_FILE.test(name)) return value.split(path.delimiter).map((file) => path.resolve(cwd, file));
    return isSecretName(name) && /^[^\n]{1,300}$/.test(value) ? path.resolve(cwd, value) : [];
  });
}

/** Gives a function that lists the credential files in the home. */
function inHome(userHome: string): () => string[] {
  const home = path.join(userHome, path.sep);
  const places = IN_HOME.map((name) => home + name.replaceAll('/', path.sep));
  const filesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => folder + name);
  return () =>
    places
      .filter((place) => fs.existsSync(place))
      .flatMap((place) => (place.endsWith(path.sep) ? filesIn(place) : place));
}

interface Listing {
  /** Undefined where the folder changed so lately that it must be read again. */
  changedAt: number | undefined;
  files: string[];
  folders: string[];
}

function readFolder(folder: string): Omit<Listing, 'changedAt'> {
  const entries = entriesOf(folder);
  const place = ({ name }: fs.Dirent): string => path.join(folder, name);
  const inner = entries.filter((entry) => entry.isDirectory()).map(place);
  return {
    files: entries.filter((entry) => !entry.isDirectory() && isCredentialName(entry.name)).map(place),
    folders: inner.filter((each) => !SKIPPED_FOLDER.test(each)),
  };
}

export type Places = Pick<Settings, 'cwd' | 'userHome' | 'env'> & Partial<Pick<Settings, 'addDir' | 'origin'>>;

/** The folder, and those above it in its repository. */
function upToRoot(folder: string): string[] {
  const root = findRepositoryRoot(folder) ?? folder;
  return upwards(folder).filter((each) => isWithin(root, each));
}

/**
 * Gives a function that lists the credential files, nearest first: in the working folder, the rest of its repository,
 * the added folders and the home, and where variables point. A later call reads only the folders that have changed.
 */
export function watchCredentialFiles(places: Places): (most?: number) => Promise<string[]> {
  const { cwd, userHome, env, addDir = [], origin } = places;
  const root = findRepositoryRoot(cwd);
  const roots = [...upToRoot(cwd), ...(origin ? upToRoot(origin) : []), ...addDir];
  const [named, listHome] = [namedByVariables(env, cwd), inHome(userHome)];
  const listings = new Map<string, Listing>();

  function list(folder: string): Listing {
    const changedAt = statOf(folder)?.ctimeMs ?? 0;
    const known = listings.get(folder);
    if (known?.changedAt === changedAt) return known;
    const isSettled = Date.now() - changedAt > STAMP_GRAIN_MS;
    const listing = { ...readFolder(folder), changedAt: isSettled ? changedAt : undefined };
    listings.set(folder, listing);
    return listing;
  }

  async function walk(most: number): Promise<string[]> {
    const files: string[][] = [];
    const folders = new Set(roots);
    for (const folder of folders) {
      if (files.length >= most) break;
      const listing = list(folder);
      if (files.push(listing.files) % FOLDERS_PER_PAUSE === 0) await setImmediate();
      for (const inner of listing.folders) folders.add(inner);
    }
    return files.flat();
  }

  return async (most = root ? MOST_FOLDERS.inRepository : MOST_FOLDERS.elsewhere): Promise<string[]> => {
    const files = new Set([...(await walk(most)), ...named, ...listHome()]);
    return [...files].filter((file) => statOf(file)?.isFile());
  };
}
