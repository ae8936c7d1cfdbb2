import type { Settings } from '../settings/settings.ts';
import type { CheckDeps, Checks } from './contract.ts';

export type { CheckDeps, Checks };

const NO_CHECKS: Checks = {
  mainTools: [],
  helperTools: [],
  briefing: '',
  isProtected: () => false,
  isAnswered: () => false,
  review: async () => undefined,
  finish: async () => {},
};

/** Throws a `UsageError` for bad input, and notes the starting state of the folder. */
export async function openChecks(settings: Settings, deps: CheckDeps): Promise<Checks> {
  const { verify, expect, protect, patch, jsonSchema, findings, failOn, sarif, codeQuality } = settings;
  const wantsFindings = Boolean(findings || failOn || sarif || codeQuality);
  if (!(verify || expect || protect || patch || jsonSchema || wantsFindings)) return NO_CHECKS;
  return (await import('./review.ts')).assembleChecks(settings, wantsFindings, deps);
}
