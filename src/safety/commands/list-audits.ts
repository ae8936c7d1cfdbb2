// The listed commands that audit dependencies.
import path from 'node:path';
import { statOf } from '../../disk/real-path.ts';
import type { Parsed } from './flags.ts';
import { type Form, form, hasAny, valuesOf } from './form.ts';
import { type Hazard, mercurial, npmSettings, rustSettings, shadowedModule } from './hazards.ts';
import type { Argument } from './words.ts';

const NAME = /^(@[\w.-]+\/)?\w[\w.-]*(@[\w^~<>=*][\w.^~<>=*+ -]*)?$/;
const GO_PACKAGE = /^(\.|\.\/[\w./-]*|\w[\w./-]*(@[\w.+-]+)?)$/;
const NOTHING = /(?!)/;
const ANY_PATH = /(?:)/;

function audit(
  known: string,
  operand: RegExp,
  hazard?: Hazard,
  check?: (parsed: Parsed, cwd: string) => string | false,
): Form {
  return form(known, (parsed, cwd) => {
    const paths = valuesOf(parsed.operands);
    const other = paths.find((each) => !operand.test(each));
    if (other !== undefined) return `${other} is not listed`;
    return hazard?.(cwd) || check?.(parsed, cwd) || { paths, usesNetwork: true };
  });
}

/** It talks to no server, so a command that is joined to it keeps its secret variables. */
const versionOf = (hazard?: Hazard): Form =>
  form('', ({ operands: [other] }, cwd) => (other ? `${other.value} is not listed` : (hazard?.(cwd) ?? { paths: [] })));

const NPM = `-l -w= --json --parseable --long --all --production --prod --only= --omit= --include= --workspace= --workspaces
  --package-lock-only --silent --ignore-scripts --no-fund --no-color`;
const npmLs = audit(`${NPM} -a --depth=`, NAME, npmSettings);
const npmView = audit('--json', NAME, npmSettings);

const PIP: Record<string, Form> = {
  list: audit('-lov --local --outdated --not-required --format= --disable-pip-version-check', NOTHING),
  freeze: audit('-l --local --all', NOTHING),
  show: audit('-fv', NAME),
  check: audit('', NOTHING),
  'index versions': audit('', NAME),
  '--version': versionOf(),
  '-V': versionOf(),
};

function viaPython(pip: Form): Form {
  return (args, cwd) => shadowedModule(cwd) ?? pip(args, cwd);
}

const pipAudit = audit(
  `-hlSvV -fs= -r@ --requirement@ --format= --desc? --aliases? --local --strict --no-deps --disable-pip --require-hashes
   --skip-editable --progress-spinner= --ignore-vuln= --timeout= --vulnerability-service= --locked --help --version`,
  ANY_PATH,
  shadowedModule,
  (parsed) => {
    if (parsed.operands.length > 0 && !hasAny(parsed, '--locked')) return 'it would build the project, so add --locked';
    const resolves = hasAny(parsed, '-r --requirement') && !hasAny(parsed, '--disable-pip');
    return resolves && 'resolving requirements builds packages, so add --no-deps --disable-pip';
  },
);
/** The `on` of `--desc on` is no project's folder. */
const isSwitchValue = ({ value }: Argument, before: Argument | undefined): boolean =>
  /^--(desc|aliases) (on|off|auto)$/.test(`${before?.value} ${value}`);

const lacksLockFile = (parsed: Parsed, cwd: string): string | false =>
  !hasAny(parsed, '-f --file -V --version -h --help') &&
  !statOf(path.join(cwd, 'Cargo.lock')) &&
  'it would write a Cargo.lock';
const mayChangeLockFile = (parsed: Parsed): string | false =>
  !hasAny(parsed, '--locked --frozen') && 'it may change Cargo.lock, so add --locked';
const osvScanner = audit(
  '-hr -f= -L@ --help --version --recursive --format= --lockfile@ --verbosity=',
  ANY_PATH,
  undefined,
  ({ operands, paths }) => {
    // It takes `fix` for a subcommand, and what follows a colon for a path.
    const other = [...valuesOf(operands), ...paths].find((each) => /^(fix|update|image|mcp)$|:/.test(each));
    return other !== undefined && `${other} is not listed`;
  },
);

const VERSIONED = 'node python python3 git jq rg java gcc make ruby perl bash'.split(' ');

export const AUDIT_COMMANDS: Record<string, Form> = {
  'npm audit': audit(`${NPM} --audit-level=`, NOTHING, npmSettings),
  'npm audit signatures': audit(NPM, NOTHING, npmSettings),
  'npm pkg get': npmView,
  'npm ls': npmLs,
  'npm list': npmLs,
  'npm explain': npmLs,
  'npm why': npmLs,
  'npm outdated': npmLs,
  'npm view': npmView,
  'npm show': npmView,
  'npm info': npmView,
  ...Object.fromEntries(
    Object.entries(PIP).flatMap(([name, pip]) => [
      ...['pip', 'pip3'].map((program) => [`${program} ${name}`, pip]),
      ...['python', 'python3'].map((program) => [`${program} -m pip ${name}`, viaPython(pip)]),
    ]),
  ),
  'pip-audit': (args, cwd) =>
    pipAudit(
      args.filter((arg, at) => !isSwitchValue(arg, args[at - 1])),
      cwd,
    ),
  'go list': audit(
    '-mue -f= +json? +deps +versions +retracted +mod=',
    GO_PACKAGE,
    mercurial,
    ({ values }) =>
      values.some(([flag, value]) => flag === '-mod' && value !== 'readonly') && 'only -mod=readonly is listed',
  ),
  'go mod graph': audit('', NOTHING),
  'go mod verify': audit('', NOTHING),
  'go mod why': audit('-m', GO_PACKAGE),
  'go env': audit(
    '',
    /^GO(VERSION|MOD|WORK|FLAGS|OS|ARCH|PATH|ROOT|MODCACHE|TOOLCHAIN)$/,
    undefined,
    ({ operands }) => operands.length === 0 && 'name the variables, since some hold credentials',
  ),
  'go version': versionOf(),
  govulncheck: audit('-h +json +test +version +format= +show= +scan=', GO_PACKAGE, mercurial),
  'cargo audit': audit(
    '-hnqV -D= -f@ --help --color= --json --no-fetch --stale --quiet --deny= --ignore= --file@ --version',
    NOTHING,
    rustSettings,
    lacksLockFile,
  ),
  'cargo tree': audit(
    '-d -eip= --locked --frozen --offline --duplicates --depth= --workspace --edges= --invert= --prefix= --all-features',
    NOTHING,
    rustSettings,
    mayChangeLockFile,
  ),
  'cargo metadata': audit(
    '--locked --frozen --offline --no-deps --format-version=',
    NOTHING,
    rustSettings,
    mayChangeLockFile,
  ),
  'osv-scanner': osvScanner,
  ...Object.fromEntries(VERSIONED.map((program) => [`${program} --version`, versionOf()])),
  'node -v': versionOf(),
  'java -version': versionOf(),
  'python -V': versionOf(),
  'python3 -V': versionOf(),
  'cargo -V': versionOf(rustSettings),
  'npm -v': versionOf(npmSettings),
  'npm --version': versionOf(npmSettings),
  'cargo --version': versionOf(rustSettings),
  'rustc --version': versionOf(rustSettings),
};
