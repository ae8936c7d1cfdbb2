// Says at the start whether unlisted commands will have the read-only sandbox, and opens it for the first of them.
import { messageOf } from '../core/errors.ts';
import type { Unlisted } from '../core/events.ts';
import type { Model } from '../core/model.ts';
import { proxiesFor } from '../models/proxies.ts';
import type { HostPolicy } from '../network/route.ts';
import type { Containment } from '../processes/containment.ts';
import type { ReadOnlySandbox } from '../processes/sandbox-read-only.ts';
import { findSandboxObstacle } from '../processes/sandbox-support.ts';
import { namesTool, parseRules } from '../safety/rules.ts';
import { parseHostPatterns } from '../settings/hosts.ts';
import type { Environment, Settings } from '../settings/settings.ts';
import type { Mask } from '../text/mask.ts';

export interface ReadOnlyParts {
  workspace: string;
  containment: Containment;
  secrets: { mask: Mask; listedEnv: Environment };
  warn(text: string): void;
}

export function hostPolicyOf({ allowHost, env }: Settings, fallback: Environment = {}): HostPolicy {
  return {
    allowed: parseHostPatterns(allowHost),
    proxiesFor: (url) => proxiesFor(url, env) ?? proxiesFor(url, fallback),
  };
}

/** Why unlisted commands are refused, as a clause, if they are. */
export async function whyUnlistedAreRefused(settings: Settings, containment: Containment): Promise<string | undefined> {
  if (settings.unlisted === 'refuse') return '--unlisted refuse';
  // The kernel knows nothing of the patterns that such a rule may have.
  const denial = parseRules(settings.disallowedTools).find((rule) => namesTool(rule, 'Read'));
  if (denial) return `the deny rule ${denial.text} turns the read-only sandbox off`;
  return findSandboxObstacle(settings, containment.spawn);
}

/** Undefined where all commands are allowed. */
export async function planUnlisted(
  settings: Settings,
  containment: Containment,
  { recording }: Model,
): Promise<Unlisted | undefined> {
  const allowsAll = parseRules(settings.allowedTools).some((rule) => !rule.pattern && namesTool(rule, 'Bash'));
  if (settings.mode === 'auto' || allowsAll) return undefined;
  if (recording?.isFromFirstRelease) return { are: 'refused', why: 'as when the run was recorded' };
  const why = await whyUnlistedAreRefused(settings, containment);
  return why ? { are: 'refused', why } : { are: 'sandboxed' };
}

/** Throws where it cannot be had. */
export async function openReadOnly(settings: Settings, parts: ReadOnlyParts): Promise<ReadOnlySandbox> {
  const { workspace, containment, secrets, warn } = parts;
  const [{ openReadOnlySandbox }, { listFilesToRedact, redactFile }, { findMirrors }] = await Promise.all([
    import('../processes/sandbox-read-only.ts'),
    import('../safety/redact-file.ts'),
    import('../safety/mirrors.ts'),
    containment.prepare(),
  ]);
  const mirrors = findMirrors(settings, secrets.mask);
  return openReadOnlySandbox(settings, {
    ...{ workspace, warn, mirrors, scratch: containment.scratch, spawn: containment.spawn },
    env: { ...secrets.listedEnv, PWD: settings.cwd },
    policy: hostPolicyOf(settings, mirrors.proxyEnv),
    listCredentialFiles: listFilesToRedact(settings),
    redact: (file, text) => redactFile(file, text, secrets.mask),
  });
}

export interface LazyReadOnly {
  /** Undefined where it turns out that there is none after all. */
  open(): Promise<ReadOnlySandbox | undefined>;
  close(): Promise<void>;
}

export function openReadOnlyLazily(settings: Settings, parts: ReadOnlyParts): LazyReadOnly {
  let opening: Promise<ReadOnlySandbox | undefined> | undefined;
  const giveUp = (error: unknown): undefined => {
    parts.warn(`The read-only sandbox could not start (${messageOf(error)}), so unlisted commands are refused.`);
    return undefined;
  };
  return {
    open: () => (opening ??= openReadOnly(settings, parts).catch(giveUp)),
    close: async () => (await opening)?.close(),
  };
}
