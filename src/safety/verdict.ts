import type { Permit } from '../core/tool.ts';

/** `rule`, given to --allowedTools as one word, allows the call. `reason` helps the model to find an allowed way. */
export type Ask = { kind: 'ask'; rule: string; reason: string };
export type Deny = { kind: 'deny'; cause: 'rule' | 'protected' | 'mask'; rule: string; reason: string };
export type Verdict = ({ kind: 'allow' } & Permit) | Ask | Deny;

export const ALLOW: Verdict = { kind: 'allow', isListed: false };

export function deniedBy({ text }: { text: string }, what: string): Deny {
  return { kind: 'deny', cause: 'rule', rule: text, reason: `The rule ${text} forbids ${what}.` };
}
