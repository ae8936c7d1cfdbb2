// What the sandbox shows, hides and lets be written. Commands and file tools are held to this one layout.

import fs from 'node:fs';
import path from 'node:path';
import { findRepository, readSmallFile } from '../disk/checkout.ts';
import { codeCacheFolder } from '../disk/code-cache-folder.ts';
import { isWithin, userHomeOf } from '../disk/real-path.ts';
import type { Settings } from '../settings/settings.ts';

export type PathAccess = 'hidden' | 'read' | 'write';

export interface SandboxLayout {
  userHome: string;
  temporary: string;
  cache: string;
  /** Outer paths come first, and an inner one overrides them. What lies under none is hidden. */
  areas: [path: string, access: PathAccess][];
  accessTo(realPath: string): PathAccess;
}

const words = (text: string): string[] => text.trim().split(/\s+/);

/** /run, /var and /tmp are left out, since a read-only mount does not stop a connection to the sockets there. */
const SYSTEM = words(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /gnu/store
  /run/current-system /home/linuxbrew/.linuxbrew /var/lib/dpkg /var/cache/fontconfig /etc/resolv.conf`);
const MACOS_SYSTEM = words('/System /Library /Applications /private/var/db /private/var/select');
const SYSTEM_CREDENTIALS = words('/etc/shadow /etc/shadow- /etc/gshadow /etc/ssh /etc/ssl/private /etc/kubernetes');

/** Folders of the user's home that hold programs and packages, and no credentials. */
const TOOLCHAINS = words(`.nvm .volta .fnm .bun/bin .deno/bin .asdf .tool-versions .pyenv .rbenv .rvm .sdkman .rustup
  .cargo/bin .cargo/registry .cargo/git go/bin go/pkg/mod .m2/repository .dotnet/tools miniconda3 miniforge3 anaconda3
  .local/bin .local/lib .local/pipx .local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/mise
  .local/share/fnm .local/share/pnpm .cache/ms-playwright .cache/node/corepack .nix-profile .local/share/pypoetry/venv
  .local/share/gem/ruby .gem/ruby .bun/install/global`);
const TOOLCHAIN_VARIABLES = words(`GOROOT JAVA_HOME VIRTUAL_ENV CONDA_PREFIX RUSTUP_HOME PYENV_ROOT NVM_DIR
  SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT GIT_SSL_CAINFO
  CARGO_HTTP_CAINFO npm_config_cafile NPM_CONFIG_CAFILE`);

/** The path as named and as it really is, if it exists. */
function spellings(file: string): string[] {
  try {
    return path.isAbsolute(file) ? [path.resolve(file), fs.realpathSync.native(file)] : [];
  } catch {
    return [];
  }
}

/** A folder of programs, and the libraries that are installed beside it. */
function installation(folder: string): string[] {
  if (folder.endsWith('/node_modules/.bin')) return [path.dirname(folder)];
  const beside = path.basename(folder) === 'bin' ? ['lib', 'lib64', 'libexec', 'include', 'pyvenv.cfg'] : [];
  return [folder, ...beside.map((name) => path.join(folder, '..', name))];
}

/** The Python that a virtual environment was made from, given the folder of that environment's programs. */
function basePython(folder: string): string[] {
  const home = /^home *= *(\/.*?)\s*$/m.exec(readSmallFile(path.join(folder, '../pyvenv.cfg'))?.toString() ?? '')?.[1];
  return home && path.basename(home) === 'bin' ? installation(home) : [];
}

export function layOutSandbox(settings: Settings, workspace: string): SandboxLayout {
  const { cwd, env, addDir = [] } = settings;
  const real = (file: string): string => spellings(file)[1] ?? file;
  const userHome = real(userHomeOf(env));
  const scratch = path.join(real(workspace), 'sandbox');
  const [temporary, cache] = [path.join(scratch, 'tmp'), path.join(scratch, 'cache')];
  const folders = [cwd, ...addDir.map(real)];
  const repositories = folders.flatMap((folder) => findRepository(folder) ?? []);
  const gitPlaces = repositories.flatMap(({ root, gitFolders }) => [path.join(root, '.git'), ...gitFolders]);
  const roots = repositories.map(({ root }) => root).filter((root) => !isWithin(root, userHome));
  // A checkout could make its own folder on PATH, such as node_modules/.bin, a link to anywhere.
  const isUsers = (file: string): boolean => ![...folders, ...roots].some((folder) => isWithin(folder, file));
  const onPath = env.PATH?.split(path.delimiter).filter(path.isAbsolute) ?? [];
  const tools = [
    ...SYSTEM,
    ...(process.platform === 'darwin' ? MACOS_SYSTEM : []),
    ...TOOLCHAINS.map((name) => path.join(userHome, name)),
    ...TOOLCHAIN_VARIABLES.flatMap((name) => env[name] || []),
    ...onPath.flatMap(installation),
    ...onPath.filter((folder) => isUsers(folder) && isUsers(real(folder))).flatMap(basePython),
  ]
    .filter(isUsers)
    .concat(roots)
    .flatMap(spellings)
    .filter((file) => !isWithin(file, userHome) || SYSTEM.includes(file))
    .filter((file) => !['/tmp', '/run', '/var'].includes(file) && !folders.some((folder) => isWithin(folder, file)));
  const hidden = [userHome, settings.home, settings.dotenv ?? '', codeCacheFolder(), ...SYSTEM_CREDENTIALS].flatMap(
    (file) => spellings(file)[1] ?? [],
  );

  const all = (access: PathAccess, files: string[]): SandboxLayout['areas'] => files.map((file) => [file, access]);
  const wanted = new Map([
    ...all('read', tools),
    ...all(
      'hidden',
      hidden.filter((file) => file !== '/'),
    ),
    ...all('write', [...folders, temporary, cache]),
    ...all('read', [workspace, ...gitPlaces].map(real)),
  ]);
  const areas: SandboxLayout['areas'] = [];
  const accessTo = (file: string): PathAccess => areas.findLast(([area]) => isWithin(area, file))?.[1] ?? 'hidden';
  for (const [file, access] of [...wanted].sort(([a], [b]) => a.length - b.length)) {
    if (accessTo(file) !== access) areas.push([file, access]);
  }
  return { userHome, temporary, cache, areas, accessTo };
}
