// The rules for WebFetch.
import { UsageError } from '../core/errors.ts';
import {
  coversHost,
  type HostPattern,
  isAddress,
  nameTarget,
  parseHostPattern,
  parseHostPatterns,
  targetOf,
} from '../settings/hosts.ts';
import type { Settings } from '../settings/settings.ts';
import { namesTool, parseRules, type Rule } from './rules.ts';
import { ALLOW, deniedBy, type Verdict } from './verdict.ts';

export const isFetchRule = (rule: Rule): boolean => namesTool(rule, 'WebFetch');

export function offersWebFetch({ allowHost, allowedTools }: Settings): boolean {
  return Boolean(allowHost?.length) || parseRules(allowedTools).some(isFetchRule);
}

/** The hosts that a rule covers. Undefined where it covers every name. */
export function hostsOfRule({ text, pattern }: Rule): HostPattern | undefined {
  if (pattern === undefined || pattern === 'domain:*') return undefined;
  const hosts = pattern.startsWith('domain:') ? parseHostPattern(pattern.slice('domain:'.length)) : undefined;
  if (hosts) return hosts;
  throw new UsageError(`The rule ${text} must name a host with no scheme or path, as in WebFetch(domain:example.com).`);
}

/** The mode plays no part: whoever names some hosts means those and no others. */
export function judgeFetch(url: URL, allowances: Rule[], denials: Rule[], allowHost: string[] = []): Verdict {
  const target = targetOf(url);
  const covers = (rule: Rule, byDefault: boolean): boolean => {
    const hosts = hostsOfRule(rule);
    return hosts ? coversHost(hosts, target) : byDefault;
  };
  const host = nameTarget(target);
  const denial = denials.filter(isFetchRule).find((rule) => covers(rule, true));
  if (denial) return deniedBy(denial, `fetching from ${host}`);
  const isAllowed =
    parseHostPatterns(allowHost).some((pattern) => coversHost(pattern, target)) ||
    allowances.filter(isFetchRule).some((rule) => covers(rule, !isAddress(target.host)));
  if (isAllowed) return ALLOW;
  return { kind: 'ask', rule: `WebFetch(domain:${host})`, reason: `${host} is not among the allowed hosts.` };
}
