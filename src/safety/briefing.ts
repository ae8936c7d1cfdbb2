import type { Settings } from '../settings/settings.ts';
import { oneLine } from '../text/cut.ts';
import type { Rule } from './rules.ts';

/** The listed commands, in few characters. A test holds it to the table that judges them. */
export const LIST_IN_BRIEF =
  'ls cat head tail wc grep rg find sed(print) sort uniq cut tr diff jq stat du echo test which cd zcat; git status/log/diff/show/blame/grep/ls-files; npm audit/ls/outdated/view; pip list/show/check; pip-audit (-r needs --no-deps --disable-pip); go list -m; govulncheck; cargo audit/tree(--locked); osv-scanner; node/python/java --version';

const RULES_CHARACTERS = 240;

interface Rules {
  allowances: Rule[];
  denials: Rule[];
  /** Whether unlisted commands run in the read-only sandbox. */
  hasReadOnly: boolean;
}

type Shown = Pick<Settings, 'mode' | 'sandbox' | 'sandboxNetwork' | 'allowHost' | 'verify'>;

const listOf = (texts: string[]): string => oneLine(texts.join(', '), RULES_CHARACTERS);

function describeAskMode({ sandbox, sandboxNetwork, verify }: Shown, { allowances, hasReadOnly }: Rules): string[] {
  const allowed = [...allowances.map(({ text }) => text), ...(verify?.length ? ['the checks as written'] : [])];
  const also = allowed.length > 0 ? `Also allowed: ${listOf(allowed)}.` : '';
  if (!hasReadOnly) {
    return [
      `These need no approval: reading in the working folder, task tools, helpers, and these commands in forms that only read there, alone or joined by pipes and &&: ${LIST_IN_BRIEF}.`,
      also,
      'All else needs approval, also > FILE, $VAR, $(…), awk, xargs, find -exec and scripts.',
    ];
  }
  return [
    'Reading in the working folder, task tools and helpers need no approval.',
    also,
    'Any other command runs in a read-only sandbox: no network, secrets or home folder, and no writes but to a private /tmp, which lasts for the run and which file tools cannot see.',
    !sandbox || sandboxNetwork
      ? "Package managers' audit and listing commands and vulnerability scanners do have the network, if joined to nothing but the likes of jq, grep, head and > /tmp/FILE."
      : '',
    'All else needs approval.',
  ];
}

export function describeApprovals(settings: Shown, rules: Rules): string {
  const { mode, sandbox, sandboxNetwork, allowHost } = settings;
  const { allowances, denials, hasReadOnly } = rules;
  const sentences = [
    ...(mode === 'auto' ? ['Calls need no approval.'] : describeAskMode(settings, rules)),
    mode === 'ask' &&
      allowances.some(({ tool, pattern }) => tool === 'Bash' && pattern) &&
      'A command with an audit tool in it gets no secret variables.',
    denials.length > 0 && `Forbidden: ${listOf(denials.map(({ text }) => text))}.`,
    sandbox &&
      `A sandbox limits writes to the folder (not .git) and $TMPDIR${sandboxNetwork ? '' : ', and has no network'}.`,
    allowHost?.length &&
      `Allowed hosts, for WebFetch${sandbox || hasReadOnly ? ' and in the sandbox' : ''}: ${listOf(allowHost)}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
