// Decides whether a host may be reached, and by which address. The sandbox's proxy and WebFetch share it.
import type { LookupAddress } from 'node:dns';
import dns from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import os from 'node:os';
import ipaddr from 'ipaddr.js';
import { canonicalHost, coversHost, type HostPattern, isAddress, type Target } from '../settings/hosts.ts';

export interface HostPolicy {
  /** A name among these must lead to a public address, or to one that is among them too. */
  allowed: HostPattern[];
  /** The user's own package mirrors, which may lie at any address. */
  mirrors?: HostPattern[];
  allowsPublic?: boolean;
  /** The user's own proxy for this URL, and the hosts that it does not serve. */
  proxiesFor(url: URL): { httpProxy: string; noProxy: string } | undefined;
}

/** `lookup` gives the addresses that were checked, and never asks again. `refused` is what would have to be allowed. */
export type Route = { lookup: LookupFunction } | { upstream: string } | { refused: Target };

type Resolve = (name: string) => Promise<LookupAddress[]>;

/** Azure serves its virtual machines' settings at this address, which looks public. */
const AZURE_PLATFORM = '168.63.129.16';

export const withoutBrackets = (host: string): string => host.replace(/^\[|\]$/g, '');
const asHost = (address: string): string => canonicalHost(address.includes(':') ? `[${address}]` : address) ?? address;

function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  const own = Object.values(os.networkInterfaces()).flatMap((list = []) => list.map((each) => each.address));
  const isLocal = [AZURE_PLATFORM, ...own].some((each) => ipaddr.process(each).toString() === parsed.toString());
  return parsed.range() === 'unicast' && !isLocal;
}

/** Whether NO_PROXY names the target: as itself, as a domain above it, or as a range of addresses. */
function isExempt(noProxy: string, { host, port }: Target): boolean {
  return noProxy.split(/[\s,]+/).some((entry) => {
    if (ipaddr.isValidCIDR(entry)) {
      const [range, bits] = ipaddr.parseCIDR(entry);
      const address = isAddress(host) ? ipaddr.parse(withoutBrackets(host)) : undefined;
      return address?.kind() === range.kind() && address.match(range, bits);
    }
    const name = entry.toLowerCase().replace(/^\*?\./, '');
    const spellings = [withoutBrackets(host), host, `${host}:${port}`];
    return entry === '*' || spellings.some((each) => each === name || (name && each.endsWith(`.${name}`)));
  });
}

export const isLoopback = (host: string): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(host);

function upstreamFor(target: Target, isSecure: boolean, policy: HostPolicy): string | undefined {
  if (isLoopback(target.host)) return undefined;
  const proxies = policy.proxiesFor(new URL(`${isSecure ? 'https' : 'http'}://${target.host}`));
  return proxies && !isExempt(proxies.noProxy, target) ? proxies.httpProxy : undefined;
}

function fixedLookup(addresses: LookupAddress[]): LookupFunction {
  return (_name, { all }, done) => {
    if (all) done(null, addresses);
    else done(null, addresses[0]?.address ?? '', addresses[0]?.family);
  };
}

/** Throws where an allowed name cannot be resolved. */
export async function findRoute(
  target: Target,
  isSecure: boolean,
  policy: HostPolicy,
  resolve: Resolve = (name) => dns.lookup(name, { all: true }),
): Promise<Route> {
  const isAmong = (patterns: HostPattern[] = [], host = target.host): boolean =>
    patterns.some((pattern) => coversHost(pattern, { host, port: target.port }));
  const isMirror = isAmong(policy.mirrors);
  // A name that is not allowed is not looked up either, since the question itself could carry data out.
  if (!isMirror && !policy.allowsPublic && !isAmong(policy.allowed)) return { refused: target };
  const upstream = upstreamFor(target, isSecure, policy);
  const found = await resolve(withoutBrackets(target.host)).catch((error) => {
    // Behind a proxy, it is often only the proxy that can resolve public names.
    if (upstream && (isMirror || target.host.includes('.'))) return [];
    throw error;
  });
  const usable = found.filter(
    ({ address }) => isMirror || isPublic(address) || isAmong(policy.allowed, asHost(address)),
  );
  const barred = found.find((each) => !usable.includes(each));
  // The user's proxy chooses the address itself, so with one there must be no bad choice.
  if (barred && (upstream || usable.length === 0)) return { refused: { ...target, host: asHost(barred.address) } };
  return upstream ? { upstream } : { lookup: fixedLookup(usable) };
}
