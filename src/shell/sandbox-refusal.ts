// Tells from a command's end whether it was the sandbox that stopped it. The kernel does not say, so the output must.
import type { CallRefused } from '../core/events.ts';
import type { ReadOnlyTerms } from '../core/tool.ts';
import type { CommandEnd } from './shell-runner.ts';

export type Refusal = Pick<CallRefused, 'cause' | 'rule' | 'hosts'>;

interface Ended extends CommandEnd {
  command: string;
  output: string;
}

const NO_WRITE = /read-only file ?system|\bEROFS\b|readonly database/i;
const NO_NETWORK =
  /network is unreachable|\b(ENETUNREACH|EAI_AGAIN|ENOTFOUND|ECONNREFUSED|UnknownHostException)\b|connection refused|could(n't| not) (resolve host|connect to)|failed to connect|failure in name resolution|name or service not known|cannot connect to the docker/i;
const NO_LOGIN = /\b(E40[13]|ENEEDAUTH|40[13] \(?(Unauthorized|Forbidden))|invalid authentication|Unauthorized - 401/i;
const NOT_THERE = /no such file|\bENOENT\b|cannot (open|find)|can't (open|read)|not found|does not exist/i;
const NO_INTERPRETER = /bad interpreter|cannot execute: required file not found/;
/** curl and wget say nothing when told to be silent, but their status does. */
const SILENT_FAILURES: Record<number, RegExp> = { 4: /\bwget\b/, 6: /\bcurl\b/, 7: /\bcurl\b/ };

/** After `a; b` or `a | tail`, the status hides a failure. A line then counts if it reads as a program's complaint. */
function complaintsIn({ command, output, code, errorPrefix }: Ended): string[] {
  const lines = output.split('\n');
  if (code !== 0) return lines;
  const programs = new Set(command.split(/[^\w.-]+/));
  return lines.filter((line) => {
    const speaker = /^\s*(?:\S*\/)?([\w.-]+)(?:: | (?:error|ERR!) )/.exec(line)?.[1] ?? '';
    return line.startsWith(errorPrefix) || /error$|^fatal$/i.test(speaker) || (speaker !== '' && programs.has(speaker));
  });
}

/** What the command lacked in the read-only sandbox, as a clause. Undefined where nothing shows that it lacked anything. */
function findLack(ended: Ended, { isAudit, findHidden }: ReadOnlyTerms): string | undefined {
  const complaints = complaintsIn(ended);
  const shows = (sign: RegExp): boolean => complaints.some((line) => sign.test(line));
  if (shows(NO_WRITE)) return 'nothing but /tmp can be written';
  if (isAudit && shows(NO_LOGIN)) return 'there are no credentials for a registry';
  const isCutOff = shows(NO_NETWORK) || SILENT_FAILURES[ended.code ?? 0]?.test(ended.command);
  if (isCutOff && !isAudit) return 'there is no network';
  if (shows(NO_INTERPRETER)) return "a program's interpreter is missing, or cannot be seen";
  const hidden = shows(NOT_THERE) ? findHidden() : undefined;
  return hidden && `${hidden} cannot be seen`;
}

/** A note for a command that names a file of which the sandbox shows only a copy. */
function noteRedacted({ command, output, redacted }: Ended): string {
  const words = new Set(`${command} ${output}`.split(/[\s'"`():]+/).map((word) => word.replace(/^([ab]|\.)\//, '')));
  const named = redacted.filter((file) => words.has(file));
  if (named.length === 0) return '';
  return `\n[The sandbox shows ${named.slice(0, 5).join(', ')} with credentials taken out. The real file is unchanged.]`;
}

/** What the agent is told beside the output, and the refusal to record. `terms` are missing under --sandbox. */
export function reviewEnd(ended: Ended, terms: ReadOnlyTerms | undefined): { note: string; refusal?: Refusal } {
  const hosts = ended.refusedHosts.length > 0 ? ended.refusedHosts : undefined;
  const unreached = hosts && `${hosts.join(', ')} cannot be reached without --allow-host`;
  if (!terms) {
    return {
      note: `\n[Refused: from the sandbox, ${unreached}.]`,
      refusal: { cause: 'rule', rule: '--allow-host', hosts },
    };
  }
  const lack = unreached ?? findLack(ended, terms);
  if (!lack) return { note: noteRedacted(ended) };
  const way = terms.advice ?? `It needs the rule ${terms.rule}, and nobody is there to give it.`;
  return {
    note: `\n[Refused: this ran in a read-only sandbox, where ${lack}. ${way}]`,
    refusal: { cause: 'approval', rule: terms.rule, hosts },
  };
}
