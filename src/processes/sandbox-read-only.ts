// The sandbox of the default mode. A command there can read the folder, and write nothing but the run's own /tmp.
import fs from 'node:fs';
import path from 'node:path';
import { readSmallFile } from '../disk/checkout.ts';
import { isWithin, realPath, statOf } from '../disk/real-path.ts';
import type { SandboxProxy } from '../network/proxy.ts';
import type { HostPolicy } from '../network/route.ts';
import type { HostPattern } from '../settings/hosts.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import { COPY_FOLDERS } from '../workspace/workspace.ts';
import type { Enclosure } from './sandbox.ts';
import { layOutSandbox, type SandboxLayout } from './sandbox-layout.ts';
import { openPrivateNetwork, withOutputPassedBy } from './sandbox-linux.ts';
import { openProxyFor, type ProxyDeps } from './sandbox-network.ts';
import { auditHomeOf, auditVariables, plainVariables, prepareAuditHome } from './sandbox-read-only-homes.ts';
import { findSockets, foldersInTmp, type Mounts, readOnlyArguments } from './sandbox-read-only-mounts.ts';
import { findTrustedProgram, probe } from './sandbox-support.ts';

export interface ReadOnlySandbox {
  /** Whether commands cannot see what is at this real path outside. One in /tmp may be the sandbox's own. */
  hides(realPath: string): boolean;
  /** Whether a command that writes this real path writes the sandbox's own /tmp. */
  isTemporary(realPath: string): boolean;
  /** `mayHaveChanged` is whether anything may have put a new credential file in the folder. */
  enclose(isAudit: boolean, mayHaveChanged: boolean): Promise<Enclosure>;
  close(): Promise<void>;
}

export interface ReadOnlyDeps extends ProxyDeps {
  workspace: string;
  /** Holds the pipes and scripts of all commands. */
  scratch: string;
  /** Has no secret. */
  env: Environment;
  policy: HostPolicy;
  mirrors: { hosts: HostPattern[]; files: Map<string, string>; env: Environment };
  listCredentialFiles(): Promise<string[]>;
  redact(file: string, text: string): string;
}

interface Network {
  enter: string[];
  proxy: SandboxProxy;
}

/** Each takes a mount, and bubblewrap takes only so many arguments. */
const MOST_COVERED_FILES = 2000;

class LinuxReadOnlySandbox implements ReadOnlySandbox {
  readonly #settings: Settings;
  readonly #deps: ReadOnlyDeps;
  readonly #layout: SandboxLayout;
  readonly #programs: { bwrap: string; nsenter: string };
  readonly #everyPlace: string[];
  readonly #networks = new Map<boolean, Promise<Network>>();
  readonly #closers: (() => void)[] = [];
  /** The file that holds each text that is shown in place of another. */
  readonly #copies = new Map<string, string>();
  #covers: Promise<Mounts['files']> | undefined;

  constructor(settings: Settings, deps: ReadOnlyDeps) {
    this.#settings = settings;
    this.#deps = deps;
    this.#layout = layOutSandbox(settings, deps.workspace);
    const [bwrap = '', nsenter = ''] = ['bwrap', 'nsenter'].map((name) => findTrustedProgram(name, settings));
    this.#programs = { bwrap, nsenter };
    const { areas, userHome } = this.#layout;
    this.#everyPlace = [...areas.map(([file]) => file), userHome, deps.scratch, ...deps.mirrors.files.keys()];
  }

  /** Throws where no command could run. */
  async start(): Promise<void> {
    fs.mkdirSync(this.#layout.temporary, { recursive: true, mode: 0o700 });
    prepareAuditHome(this.#layout, this.#deps.mirrors.files);
    const [{ enter }, mounts] = await Promise.all([this.#network(false), this.#mounts(false, false)]);
    const prefix = [...enter, this.#programs.bwrap, ...readOnlyArguments(mounts), '--'];
    const problem = await probe(prefix, this.#settings, this.#deps.spawn);
    if (problem) throw new Error(problem);
  }

  isTemporary(file: string): boolean {
    const taken = [...foldersInTmp(this.#everyPlace), ...this.#everyPlace.filter((place) => isWithin('/tmp', place))];
    return isWithin('/tmp', file) && !taken.some((place) => place !== '/tmp' && isWithin(place, file));
  }

  hides(file: string): boolean {
    if (this.isTemporary(file)) return !statOf(path.join(this.#layout.temporary, path.relative('/tmp', file)));
    return this.#layout.accessTo(file) === 'hidden' && !/^\/(proc|dev)(\/|$)/.test(file);
  }

  async enclose(isAudit: boolean, mayHaveChanged: boolean): Promise<Enclosure> {
    const [{ enter, proxy }, mounts] = await Promise.all([
      this.#network(isAudit),
      this.#mounts(isAudit, mayHaveChanged),
    ]);
    const { env, mirrors } = this.#deps;
    const use = proxy.use();
    const own = isAudit ? auditVariables(this.#layout, { ...env, ...mirrors.env }) : plainVariables(this.#layout, env);
    return {
      wrap: (argv, script): string[] => {
        const words = readOnlyArguments({ ...mounts, files: [...mounts.files, [script, script]] });
        return [...withOutputPassedBy([...enter, this.#programs.bwrap, ...words, '--']), ...argv];
      },
      env: { ...own, ...use.env, ...(this.#deps.policy.allowed.length > 0 && { NODE_USE_ENV_PROXY: '1' }) },
      leave: use.end,
      redacted: mounts.files.map(([, place]) => place),
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#networks.values());
    for (const close of this.#closers.splice(0)) close();
    // What cannot be removed stays in the workspace, which is no reason to fail the run.
    await fs.promises.rm(path.dirname(this.#layout.temporary), { recursive: true, force: true }).catch(() => {});
  }

  /** Audits have a network of their own, so that no other command can call their proxy. */
  #network(isAudit: boolean): Promise<Network> {
    const open = async (): Promise<Network> => {
      const { policy, mirrors, spawn } = this.#deps;
      const network = await openPrivateNetwork(this.#programs, this.#settings, spawn);
      if (!network) throw new Error('it could not be given a network of its own');
      this.#closers.push(network.close);
      const forAudits = { ...policy, mirrors: mirrors.hosts, allowsPublic: true };
      const proxy = await openProxyFor(network, isAudit ? forAudits : policy, this.#deps);
      this.#closers.push(proxy.close);
      return { enter: network.enter, proxy };
    };
    const network = this.#networks.get(isAudit) ?? open();
    this.#networks.set(isAudit, network);
    return network;
  }

  async #mounts(isAudit: boolean, mayHaveChanged: boolean): Promise<Mounts> {
    const layout = this.#layout;
    const { workspace, scratch, mirrors } = this.#deps;
    if (mayHaveChanged || !this.#covers) this.#covers = this.#coverCredentials();
    const settings = [...mirrors.files].flatMap(([file, text]): Mounts['files'] => {
      const isShown = layout.accessTo(realPath(file)) !== 'hidden';
      return isShown || isAudit ? [[this.#copyOf(text), isShown ? realPath(file) : file]] : [];
    });
    const covers = (await this.#covers).filter(([, file]) => !mirrors.files.has(file) && statOf(file)?.isFile());
    // A Write may fill this one while the command runs, and only what exists can be covered.
    fs.mkdirSync(path.join(workspace, COPY_FOLDERS.replaced), { recursive: true, mode: 0o700 });
    const copies = Object.values(COPY_FOLDERS)
      .map((name) => path.join(workspace, name))
      .filter(statOf);
    const ownFolders = [scratch, path.dirname(layout.temporary), ...copies];
    return {
      layout,
      // Logs are not masked, so a command with the network does not see them.
      emptied: (isAudit ? [workspace] : ownFolders).map((folder) => realPath(folder)),
      files: [...covers, ...settings, ...findSockets(layout).map((file): [string, string] => ['/dev/null', file])],
      auditHome: isAudit ? auditHomeOf(layout) : undefined,
      everyPlace: this.#everyPlace,
    };
  }

  async #coverCredentials(): Promise<Mounts['files']> {
    const covers = new Map<string, string>();
    const own = realPath(this.#deps.workspace);
    for (const file of await this.#deps.listCredentialFiles()) {
      const real = realPath(file);
      if (this.#layout.accessTo(real) === 'hidden' || isWithin(own, real)) continue;
      const text = readSmallFile(real)?.toString();
      const redacted = text === undefined ? '' : this.#deps.redact(file, text);
      if (redacted !== text) covers.set(real, this.#copyOf(redacted));
    }
    if (covers.size > MOST_COVERED_FILES) throw new Error(`over ${MOST_COVERED_FILES} files hold credentials`);
    return [...covers].map(([place, copy]) => [copy, place]);
  }

  #copyOf(text: string): string {
    const copy = this.#copies.get(text) ?? path.join(this.#deps.scratch, `redacted-${this.#copies.size}`);
    if (!this.#copies.has(text)) fs.writeFileSync(copy, text, { mode: 0o600 });
    this.#copies.set(text, copy);
    return copy;
  }
}

/** Tries the sandbox before any command depends on it. `scratch` must exist. */
export async function openReadOnlySandbox(settings: Settings, deps: ReadOnlyDeps): Promise<ReadOnlySandbox> {
  const sandbox = new LinuxReadOnlySandbox(settings, deps);
  await sandbox.start().catch(async (error) => {
    await sandbox.close();
    throw error;
  });
  return sandbox;
}
