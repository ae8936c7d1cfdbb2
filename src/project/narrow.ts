// Turns all that forbids into the settings that the run goes by.
import { fitsPieces, parseRules, type Rule } from '../safety/rules.ts';
import type { Settings } from '../settings/settings.ts';

export interface Narrowed {
  settings: Settings;
  /** Whether a rule such as `Skill(deploy)` or `Agent(reviewer)` forbids one by name. */
  isDenied(tool: 'Skill' | 'Agent', name: string): boolean;
}

const toolOf = ({ tool }: Rule): string => (tool === 'Task' ? 'Agent' : tool);

/** The approvals know no names. Skills and helpers need no approval, and one that is denied is not offered. */
const isAboutNames = (rule: Rule): boolean =>
  toolOf(rule) === 'Skill' || (toolOf(rule) === 'Agent' && rule.pattern !== undefined);

const toTexts = (rules: Rule[]): string[] | undefined => {
  const texts = rules.filter((rule) => !isAboutNames(rule)).map((rule) => (rule.tool === 'Task' ? 'Agent' : rule.text));
  return texts.length > 0 ? [...new Set(texts)] : undefined;
};

/** `denials` are the checkout's. */
export function narrow(settings: Settings, denials: string[]): Narrowed {
  const isPlan = settings.permissionMode === 'plan';
  const denied = parseRules([...(settings.disallowedTools ?? []), ...denials, ...(isPlan ? ['Edit', 'Write'] : [])]);
  const allowed = parseRules(settings.allowedTools).filter(
    ({ tool, pattern }) => !isPlan || tool !== 'Bash' || pattern,
  );
  const mode = isPlan ? 'ask' : settings.mode;
  return {
    settings: { ...settings, mode, allowedTools: toTexts(allowed), disallowedTools: toTexts(denied) },
    isDenied: (tool, name) =>
      denied.some((rule) => {
        const pieces = (rule.pattern ?? '*')
          .replace(/[: ]\*$/, '')
          .toLowerCase()
          .split('*');
        return toolOf(rule) === tool && fitsPieces(pieces, name.toLowerCase());
      }),
  };
}
