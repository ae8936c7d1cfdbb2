// The syntax of --allow-host and of WebFetch(domain:HOST).
import type { Kind } from './values.ts';

/** A host as a URL spells it, so in lower case and with IPv6 in brackets. */
export interface Target {
  host: string;
  port: number;
}

/** `host` may start with `*.`. Without a port it covers all. */
export type HostPattern = Pick<Target, 'host'> & Partial<Target>;

/** One spelling for each host: `0x7f.1` is `127.0.0.1`, and `Example.com.` is `example.com`. */
export function canonicalHost(text: string): string | undefined {
  const host = URL.canParse(`http://${text}`) ? new URL(`http://${text}`).hostname.replace(/\.$/, '') : '';
  return /^([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/.test(host) ? host : undefined;
}

export function parseHostPattern(text: string): HostPattern | undefined {
  const [, wildcard = '', name = '', digits] = /^(\*\.)?(\[.*\]|[^\s:/\\@?#]+)(?::(\d+))?$/.exec(text.trim()) ?? [];
  const host = canonicalHost(name);
  const port = digits === undefined ? undefined : Number(digits);
  if (!host || (wildcard && isAddress(host)) || port === 0 || (port ?? 0) > 65_535) return undefined;
  return { host: wildcard + host, port };
}

export const isAddress = (host: string): boolean => /^(\[|[\d.]+$)/.test(host);

export function targetOf({ hostname, port, protocol }: URL): Target {
  return { host: hostname.replace(/\.$/, ''), port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}

export function coversHost(pattern: HostPattern, { host, port }: Target): boolean {
  const isNamed = pattern.host.startsWith('*.') ? host.endsWith(pattern.host.slice(1)) : host === pattern.host;
  return isNamed && (pattern.port ?? port) === port;
}

/** As a user would allow it. A public name needs no port for the web's usual two. */
export function nameTarget({ host, port }: Target): string {
  return !isAddress(host) && [80, 443].includes(port) ? host : `${host}:${port}`;
}

export const hostPattern: Kind<string> = {
  placeholder: 'HOST[:PORT]',
  expects: 'a host with no scheme or path, such as example.com, *.example.com or 10.0.0.5:8080',
  parse: (text) => (parseHostPattern(text) ? text.trim() : undefined),
};

export const parseHostPatterns = (texts: string[] = []): HostPattern[] =>
  texts.flatMap((text) => parseHostPattern(text) ?? []);
