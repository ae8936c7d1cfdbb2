const INSTALL = new Map(
  Object.entries({
    'pip-audit': 'pipx install pip-audit',
    safety: 'pipx install safety',
    semgrep: 'pipx install semgrep',
    bandit: 'pipx install bandit',
    uv: 'pipx install uv',
    poetry: 'pipx install poetry',
    pnpm: 'npm install -g pnpm',
    yarn: 'npm install -g yarn',
    bun: 'npm install -g bun',
    retire: 'npm install -g retire',
    govulncheck: 'go install golang.org/x/vuln/cmd/govulncheck@latest',
    'osv-scanner': 'go install github.com/google/osv-scanner/v2/cmd/osv-scanner@latest',
    'cargo-audit': 'cargo install cargo-audit',
    'cargo-deny': 'cargo install cargo-deny',
    'cargo-outdated': 'cargo install cargo-outdated',
    'bundle-audit': 'gem install bundler-audit',
    'bundler-audit': 'gem install bundler-audit',
    trivy: 'brew install trivy',
    grype: 'brew install grype',
  }),
);

/** How a shell, Python, Cargo and Bundler say that a program is missing, and what goes before the name that they give. */
const MISSING: [sign: RegExp, prefix: string][] = [
  [/: ([\w-]{1,20}): (?:command )?not found/, ''],
  [/No module named '?(pip_audit|safety|bandit)\b/, ''],
  [/no such (?:sub)?command: `(\w+)`/, 'cargo-'],
  [/Could not find command "(\w+)"/, 'bundle-'],
];

/** A note that says how to install the scanner that a command's output shows to be missing, or nothing. */
export function noteMissingScanner(output: string): string {
  const names = MISSING.map(([sign, prefix]) => prefix + sign.exec(output)?.[1]?.replace('_', '-'));
  const name = names.find((each) => INSTALL.has(each));
  if (!name) return '';
  return `\n[${name} is not installed. If the job cannot be done without it, give this in your reason: "${INSTALL.get(name)}" before the run.]`;
}
