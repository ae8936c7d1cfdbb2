import type { Capability, RunContext } from '../agent/capability.ts';

/** Throws a `UsageError` for bad input, and notes the starting state of the folder. */
export async function openChecks(context: RunContext): Promise<Capability> {
  const { verify, expect, protect, patch, jsonSchema, findings, failOn, sarif, codeQuality } = context.settings;
  const isReplayed = context.model.recording?.hasFindings;
  const wantsFindings = Boolean(findings || failOn || sarif || codeQuality || context.settings.baseline || isReplayed);
  if (!(verify || expect || protect || patch || jsonSchema || wantsFindings)) return {};
  return (await import('./review.ts')).assembleChecks(context, wantsFindings);
}
