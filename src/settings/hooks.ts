// The `hooks` of a settings file, in Claude Code's format.
import { distance } from 'fastest-levenshtein';
import * as v from 'valibot';
import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';

const EVENTS = ['SessionStart', 'PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'Stop'] as const;
export type HookEvent = (typeof EVENTS)[number];

const DEFAULT_TIMEOUT_SECONDS = 600;

export interface Hook {
  event: HookEvent;
  /** Of the tool's name or, for `SessionStart`, of how the session began. */
  matcher: RegExp;
  command: string;
  /** Where they are given, `command` is a program and there is no shell. */
  args?: string[];
  /** A rule that the call must also match. */
  condition?: string;
  timeoutMs: number;
  /** The command and its arguments, for people. */
  title: string;
  /** The file or flag that holds it. */
  source: string;
}

const HANDLER = v.object({
  type: v.optional(v.literal('command', 'only "command" hooks can run here')),
  command: v.pipe(v.string(), v.trim(), v.nonEmpty('it is empty')),
  args: v.optional(v.array(v.string())),
  if: v.optional(v.string()),
  timeout: v.nullish(v.pipe(v.number(), v.gtValue(0)), DEFAULT_TIMEOUT_SECONDS),
});
const GROUPS = v.array(v.object({ matcher: v.nullish(v.string(), ''), hooks: v.array(HANDLER) }));

function compileMatcher(text: string, where: string): RegExp {
  if (['', '*'].includes(text.trim())) return /^/;
  if (/^[\w\s|,-]+$/.test(text))
    return new RegExp(
      `^(${text
        .trim()
        .split(/[\s|,]+/)
        .join('|')})$`,
      'i',
    );
  try {
    return new RegExp(text);
  } catch {
    throw new UsageError(`The matcher ${JSON.stringify(text)} of ${where} is not a regular expression.`);
  }
}

function parseEvent(event: HookEvent, groups: unknown, source: string): Hook[] {
  const parsed = v.safeParse(GROUPS, groups);
  if (!parsed.success) {
    const [issue] = parsed.issues;
    const place = ['hooks', event, v.getDotPath(issue)].filter(Boolean).join('.');
    const example = '[{ "matcher": "Bash", "hooks": [{ "type": "command", "command": "./check.sh" }] }]';
    throw new UsageError(`${place} in ${source} is wrong: ${issue.message}. An event takes ${example}`);
  }
  return parsed.output.flatMap(({ matcher, hooks }) =>
    hooks.map(({ command, args, if: condition, timeout }) => ({
      ...{ event, command, args, condition, source },
      matcher: compileMatcher(event === 'Stop' ? '' : matcher, `hooks.${event} in ${source}`),
      timeoutMs: timeout * 1000,
      title: [command, ...(args ?? [])].join(' '),
    })),
  );
}

/** A guard that cannot be run as it is written is a `UsageError`. An event that never comes here is a warning. */
export function parseHooks(value: unknown, source: string, warn: (text: string) => void): Hook[] {
  if (!isObject(value)) throw new UsageError(`"hooks" in ${source} must be an object, with a list for each event.`);
  return Object.entries(value).flatMap(([name, groups]) => {
    const event = EVENTS.find((each) => each.toLowerCase() === name.toLowerCase().replace(/[-_]/g, ''));
    if (event) return parseEvent(event, groups, source);
    const meant = EVENTS.find((each) => distance(each, name) <= 2);
    if (meant) {
      throw new UsageError(`There is no hook event ${name} in ${source}. Did you mean ${meant}?`);
    }
    warn(`The ${name} hooks of ${source} are not run. The events here are ${EVENTS.join(', ')}.`);
    return [];
  });
}
