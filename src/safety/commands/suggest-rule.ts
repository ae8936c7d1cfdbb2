// The rule to suggest for a refused step: the narrowest that also covers the next such step.
import { exactPattern } from '../rules.ts';
import { isAllowedByRule } from './allowances.ts';
import { valuesOf } from './form.ts';
import type { Invocation } from './steps.ts';
import { runsOthers } from './wrappers.ts';

/** Here the arguments say what is run, deleted or called, so that a wildcard would allow anything. */
const ONLY_EXACT =
  /^(rm|mv|cp|dd|ln|tee|ch(mod|own)|kill(all)?|pkill|curl|wget|ssh|scp|rsync|nc|[gm]?awk|sed|psql|mysql|sqlite3|source|\.|gh api|git (config|branch|tag|reset|checkout|clean)|(docker|podman|kubectl) (run|exec))( |$)/;

/** How many words after the program say what it does. The first match counts. */
const DEPTHS: [command: RegExp, depth: number][] = [
  [/^(python[\d.]* -m (pip|uv|poetry)|(uv|poetry) run python[\d.]*|uv tool run) /, 3],
  [/^\S+ (-m|run|run-script|exec|dlx|x) /, 2],
  [/^(gh|glab|aws|gsutil) /, 2],
  [/^(az|gcloud) /, 3],
  [/^git (remote|stash|worktree|submodule|notes|lfs|bisect|reflog|sparse-checkout) /, 2],
  [/^(docker|podman) (compose|image|container|volume|network|system|buildx|context|manifest|scout) /, 2],
  [/^(kubectl (config|rollout|auth|get|describe|delete)|helm (repo|get|dependency)|terraform (state|workspace)) /, 2],
  [/^(p?npm|yarn|bun|pip3?|uv|poetry) (config|cache|pkg|store|npm|workspaces|pm|pip|tool|python|env|self|source) /, 2],
  [/^(go (mod|work|tool)|dotnet (list|tool|nuget|ef)|p?npm audit (fix|signatures)) /, 2],
  [/^(git|p?npm|npx|yarn|bunx?|deno|cargo|go|pip[3x]?|uvx?|poetry|pdm|conda|bundle|gem|composer|rustup|brew) /, 1],
  [/^(docker|podman|kubectl|helm|terraform|tofu|make|just|rake|dotnet|mvnw?|gradlew?|apt(-get)?|systemctl|trivy) /, 1],
  [/^(node|tsx|python[\d.]*|ruby|perl|php|java|bash|sh) /, 1],
];

export function ruleFor(step: Invocation): string {
  const [program = '', ...words] = valuesOf(step.argv);
  const line = `${[program.replace(/.*\//, ''), ...words].join(' ')} `;
  const depth = DEPTHS.find(([command]) => command.test(line))?.[1] ?? 0;
  const named = words.slice(0, depth);
  const stem = [...step.assignments, program, ...named].join(' ');
  const pattern = `${stem}:*`;
  const isEnough =
    /^[\w ./:=@-]+$/.test(stem) &&
    program !== '' &&
    !ONLY_EXACT.test(line) &&
    // With a word missing, or a flag in its place, the wildcard would stand for the subcommand.
    named.length === depth &&
    named.every((word) => word === '-m' || !/^-| /.test(word)) &&
    (depth > 0 || !runsOthers(step.argv)) &&
    isAllowedByRule(step, [{ text: '', tool: 'Bash', pattern }]);
  return `Bash(${isEnough ? pattern : exactPattern(step.text)})`;
}
