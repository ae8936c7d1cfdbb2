// The audit and listing commands that have the network in the read-only sandbox.
import { valuesOf } from './form.ts';
import type { Argument } from './words.ts';

const PIP = 'list|freeze|show|check|inspect|index versions';
/** What may follow each program. A scanner needs no subcommand. */
const SUBCOMMANDS: Record<string, string> = {
  npm: 'audit( signatures)?|ls|list|ll|la|outdated|view|info|show|explain|why|query|sbom|fund|search|ping',
  pnpm: 'audit|list|ls|ll|outdated|why|view|info|licenses (list|ls)',
  yarn: 'audit|list|info|why|outdated|explain|npm (audit|info)|licenses (list|ls)|workspaces (list|info)',
  bun: 'audit|outdated|why|info|list|pm (ls|view|why|scan)',
  pip: PIP,
  pip3: PIP,
  uv: `audit|tree|export|pip (tree|${PIP})|lock --(check|locked|dry-run)`,
  poetry: 'audit|show|check|export|search|env (info|list)',
  go: 'list|mod (graph|why|verify)',
  cargo: 'audit|tree|metadata|outdated|info|search|deny (check|list)',
  bundle: 'audit( check)?|outdated|list|show|info|check',
  composer: 'audit|show|outdated|licenses|depends|why|why-not|prohibits|validate',
  'pip-audit': '',
  'bundle-audit': '(check)?',
  'bundler-audit': '(check)?',
  'osv-scanner': '(scan( source)?)?',
  govulncheck: '',
  safety: 'check|scan',
  trivy: 'fs|filesystem|config|sbom',
  grype: '',
  syft: '(scan)?',
  semgrep: '(scan)?',
  retire: '',
};

/** None of these names a program to run or a server to call, in any of the tools. */
const FLAGS = new Set(
  `a A c d D e f h i l L m n o P q r R s S t T u v V w all all-extras all-features all-groups aliases ascii audit-level
  color compatible deny depth deps desc dev direct disable-pip disable-pip-version-check duplicates edges environment
  exclude exclude-editable exit-code extra fail-on filter format format-version frozen full-report group groups help
  ignore ignore-registry-errors ignore-scripts ignore-unfixed ignore-vuln include invert json latest level local lock
  lockfile lockfile-only locked long major-only manifest minor-only mod name-only no-ansi no-annotate no-color no-dedupe
  no-deps no-deprecations no-dev no-emit-project no-emit-workspace no-fund no-hashes no-header no-interaction no-optional
  no-progress no-table no-truncate non-interactive not-required omit only only-explicit only-fixed outdated output
  output-file output-format outputformat no-group no-extra only-group only-dev preview-features
  package package-lock-only parseable pattern prefix-style prod production progress-spinner quiet
  recursive require-hashes requirement retracted root-deps-only sbom-format scan scanners severity show silent
  skip-editable strict summary table test timeout top-level tree universal update verbose verbosity version versions
  vulnerability-service why with without without-hashes workspace workspaces`.split(/\s+/),
);
/** A package, a format, or a path that stays below the folder. */
const PLAIN_WORD = /^(dir:)?(?![/~-])(?!.*(^|\/)\.\.(\/|$))([\w@.,+=<>^~*/{}()" -]|:(?=[a-z-]+$))*$/i;
const CHANGES_OR_RUNS = /^(fix|update|image|mcp|bin|mod)$/;
/** `/tmp` is the one place for a report, and for what one tool exports for the next. */
const IN_TMP = /^\/tmp\/[\w-]+[\w.-]*\.(json|txt|sarif|md|lock)$/;

function isHarmless(word: string, before: string, program: string): boolean {
  const [, flag, value] = /^--?([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
  if (flag === undefined) {
    // Semgrep's rules are data. For other tools, `-c` may name a file of settings.
    if (/^(-c|--config)$/.test(before)) return program === 'semgrep' && /^(auto|[pr]\/[\w.-]+)$/.test(word);
    if (IN_TMP.test(word)) return /^(-o|-L|--output(-file)?|--lockfile)$/.test(before);
    return PLAIN_WORD.test(word) && !CHANGES_OR_RUNS.test(word);
  }
  const isKnown = FLAGS.has(flag) || (flag === 'config' && program === 'semgrep') || /^-[adlmoqrRuv]+$/.test(word);
  return isKnown && (value === undefined || isHarmless(value, word.replace(/=.*/s, ''), program));
}

/** The program under its usual name: `python -m pip`, `.venv/bin/pip` and `corepack pnpm` are `pip` and `pnpm`. */
function underUsualName([first = '', ...rest]: string[]): string[] {
  const program = first.replace(/^(\.\/)?\.?venv\/bin\//, '');
  if (/^python[\d.]*$/.test(program) && rest[0] === '-m') return [rest[1]?.replace('_', '-') ?? '', ...rest.slice(2)];
  return program === 'corepack' ? rest : [program, ...rest];
}

/** Whether the tool is one that audits, and if so, whether this use of it may have the network. */
export function auditKindOf(argv: Argument[]): 'audit' | 'unusual' | undefined {
  const [program = '', ...words] = underUsualName(valuesOf(argv));
  if (!Object.hasOwn(SUBCOMMANDS, program)) return undefined;
  const line = words.join(' ').replace(/^((-r|--recursive|-s|--silent|-q|--quiet|--no-ansi) )+/, '');
  const subcommand = new RegExp(`^(${SUBCOMMANDS[program]}|-[vV]|--version)(?: |$|^)`).exec(line)?.[0];
  if (subcommand === undefined) return undefined;
  const rest = line.slice(subcommand.length).split(' ');
  const isPlain = argv.every(({ origin }) => origin !== 'unknown');
  return isPlain && rest.every((word, at) => isHarmless(word, rest[at - 1] ?? '', program)) ? 'audit' : 'unusual';
}
