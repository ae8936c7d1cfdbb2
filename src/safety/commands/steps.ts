// A script as the simple commands that it can run, each with the folder that it would run in.
import fs from 'node:fs';
import { type AndOr, type Command, type For, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { placeOf } from '../file-policy.ts';
import { isPlain } from './plain-syntax.ts';
import { type Argument, EXIT_STATUS, expandWord, type Scope } from './words.ts';

export interface Invocation {
  cwd: string;
  /** Variable prefixes, as written. */
  assignments: string[];
  argv: Argument[];
  /** Prefixes and words as written, without redirections. */
  text: string;
  /** What a here-document or here-string feeds it. */
  input: string[];
}

export interface ScriptAnalysis {
  steps: Invocation[];
  /** The files of redirections, and those that a loop's glob finds. */
  files: { cwd: string; file: string; writes: boolean }[];
  isParsed: boolean;
  /** False where the steps may not tell all that the script does. */
  isUnderstood: boolean;
}

/** The folders in which the shell may be after a command succeeded, and after it failed. */
type Outcome = { ok: string[]; failed: string[] };
type TestUnary = Extract<SyntaxNode, { type: 'TestUnary' }>;
type Variables = Scope['variables'];

const MOST_VISITS = 20_000;
const FREE_FILES = ['/dev/null', '/dev/stdout', '/dev/stderr'];
const MOVES_UNSEEN = ['pushd', 'popd', 'eval', 'builtin'];

const union = (...lists: string[][]): string[] => [...new Set(lists.flat())];
const either = (cwds: string[]): Outcome => ({ ok: cwds, failed: cwds });
const anyOf = ({ ok, failed }: Outcome): string[] => union(ok, failed);

function canEnter(folder: string): boolean {
  try {
    fs.accessSync(`${folder}/.`, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function inputOf(redirect: Redirection): string[] {
  if (redirect.type === 'HereDoc') return [redirect.body.text];
  return redirect.type === 'HereString' && redirect.target ? [redirect.target.value] : [];
}

class Planner {
  readonly analysis: ScriptAnalysis = { steps: [], files: [], isParsed: true, isUnderstood: true };
  readonly #isExported: (name: string) => boolean;
  #visits = 0;

  constructor(isExported: (name: string) => boolean) {
    this.#isExported = isExported;
  }

  visit(node: SyntaxNode, cwds: string[], variables: Variables): Outcome {
    this.#visits += cwds.length;
    if (this.#visits > MOST_VISITS) throw new RangeError('too large');
    const visit = (child: SyntaxNode, from = cwds): Outcome => this.visit(child, from, variables);
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
        if (node.type === 'Script' && node.errors?.length) this.analysis.isParsed = false;
        return node.commands.reduce((before, next) => visit(next, anyOf(before)), either(cwds));
      case 'Statement': {
        const outcome = visit(node.command);
        return node.background ? either(cwds) : outcome;
      }
      case 'AndOr':
        return this.#visitAndOr(node, cwds, variables);
      case 'Pipeline': {
        const outcomes = node.commands.map((command) => visit(command));
        return either(outcomes.length > 1 ? cwds : union(cwds, ...outcomes.map(anyOf)));
      }
      case 'Subshell':
        visit(node.body);
        return either(cwds);
      case 'Command':
        return this.#visitCommand(node, cwds, variables);
      case 'TestUnary':
        return this.#visitTest(node, cwds, variables);
      case 'For':
        return either(union(...cwds.map((cwd) => this.#unroll(node, cwd, variables))));
      case 'Redirected':
        this.#visitRedirects(node.redirects, cwds, variables);
        return either(union(cwds, anyOf(visit(node.command))));
      case 'BraceGroup':
      case 'If':
      case 'Elif':
      case 'While':
        return this.#visitBranches(node, cwds, variables);
      default:
        if (node.type === 'ParameterExpansion' && EXIT_STATUS.test(node.text)) return either(cwds);
        if (!isPlain(node)) this.analysis.isUnderstood = false;
        forEachChild(node, (child) => void visit(child));
        return either(cwds);
    }
  }

  #visitAndOr({ commands, operators }: AndOr, cwds: string[], variables: Variables): Outcome {
    return commands.reduce((before, next, at): Outcome => {
      if (at === 0) return this.visit(next, cwds, variables);
      const isAnd = operators[at - 1] === '&&';
      const from = isAnd ? before.ok : before.failed;
      // What seems out of reach is judged all the same.
      const { ok, failed } = this.visit(next, from.length > 0 ? from : cwds, variables);
      if (from.length === 0) return before;
      return isAnd ? { ok, failed: union(before.failed, failed) } : { ok: union(before.ok, ok), failed };
    }, either(cwds));
  }

  /** `[[ -f a ]]` is judged as `test -f a`. */
  #visitTest({ operator, operand }: TestUnary, cwds: string[], variables: Variables): Outcome {
    this.visit(operand, cwds, variables);
    const start = ['test', operator].map((value): Argument => ({ value, origin: 'literal' }));
    const text = `test ${operator} ${operand.text}`;
    for (const cwd of cwds) {
      const argv = [...start, ...expandWord(operand, { cwd, variables })];
      this.analysis.steps.push({ cwd, assignments: [], argv, text, input: [] });
    }
    return either(cwds);
  }

  /** Each part may start in any folder that an earlier one has reached. */
  #visitBranches(node: SyntaxNode, cwds: string[], variables: Variables): Outcome {
    let reached = cwds;
    forEachChild(node, (child) => {
      reached = union(reached, anyOf(this.visit(child, reached, variables)));
    });
    if (node.type === 'While' && reached.length > cwds.length) this.analysis.isUnderstood = false;
    return either(reached);
  }

  #visitRedirects(redirects: readonly Redirection[], cwds: string[], variables: Variables): void {
    for (const redirect of redirects) {
      this.visit(redirect, cwds, variables);
      for (const cwd of cwds) this.#addFilesOf(redirect, { cwd, variables });
    }
  }

  #addFilesOf(redirect: Redirection, scope: Scope): void {
    if (redirect.type !== 'Redirect' || !redirect.target) return;
    const { operator, target } = redirect;
    const joinsStreams = operator.endsWith('&') && /^[012]$/.test(target.text);
    if (joinsStreams) return;
    for (const { value, origin } of expandWord(target, scope)) {
      if (origin !== 'literal' || /^\/dev\/(tcp|udp)\//.test(value)) this.analysis.isUnderstood = false;
      if (!FREE_FILES.includes(value))
        this.analysis.files.push({ cwd: scope.cwd, file: value, writes: operator !== '<' });
    }
  }

  #visitCommand(node: Command, cwds: string[], variables: Variables): Outcome {
    const assignments = node.prefix.filter((each) => each.type === 'Assignment');
    const words = [...(node.name ? [node.name] : []), ...node.args];
    for (const child of [...assignments, ...words]) this.visit(child, cwds, variables);
    this.#visitRedirects(node.redirects, cwds, variables);
    const text = [...assignments, ...words].map((each) => each.text).join(' ');
    const input = node.redirects.flatMap(inputOf);
    const outcomes = cwds.map((cwd): Outcome => {
      const argv = words.flatMap((word): Argument[] =>
        word.type === 'Word' ? expandWord(word, { cwd, variables }) : [{ value: word.text, origin: 'unknown' }],
      );
      this.analysis.steps.push({ cwd, assignments: assignments.map((each) => each.text), argv, text, input });
      const program = argv[0]?.value ?? '';
      if (MOVES_UNSEEN.includes(program)) this.analysis.isUnderstood = false;
      return program === 'cd' ? this.#changeFolder(argv, cwd, node.redirects.length > 0) : either([cwd]);
    });
    return { ok: union(...outcomes.map(({ ok }) => ok)), failed: union(...outcomes.map(({ failed }) => failed)) };
  }

  #changeFolder([, target, more]: Argument[], cwd: string, isRedirected: boolean): Outcome {
    const folder = target?.origin === 'literal' ? target.value : '';
    const { named, real } = placeOf(cwd, folder);
    // Past a link, `..` means one thing to `cd` and another to programs.
    if (/^(-|$)/.test(folder) || more || named !== real) this.analysis.isUnderstood = false;
    const isSure = !isRedirected && canEnter(folder.startsWith('/') ? folder : `${cwd}/${folder}`);
    return { ok: [real], failed: isSure ? [] : [cwd] };
  }

  /** Judges the body once for each item. The items of a glob come in no known order, so the body may not move. */
  #unroll(node: For, cwd: string, variables: Variables): string[] {
    const name = node.name.text;
    for (const word of node.wordlist ?? []) this.visit(word, [cwd], variables);
    const items = (node.wordlist ?? []).flatMap((word) => expandWord(word, { cwd, variables }));
    if (items.length === 0 || !/^[a-z][a-z\d_]*$/.test(name) || variables.has(name) || this.#isExported(name)) {
      this.analysis.isUnderstood = false;
    }
    const reached = items.map(({ value, origin }) => {
      if (origin === 'glob') this.analysis.files.push({ cwd, file: value, writes: false });
      const withItem = origin === 'unknown' ? variables : new Map([...variables, [name, value]]);
      return anyOf(this.visit(node.body, [cwd], withItem));
    });
    if (items.length === 0) this.visit(node.body, [cwd], variables);
    const all = union([cwd], ...reached);
    if (all.length > 1) this.analysis.isUnderstood = false;
    return all;
  }
}

export function analyseScript(source: string, cwd: string, env: Record<string, string | undefined>): ScriptAnalysis {
  const planner = new Planner((name) => name in env);
  const variables = new Map(env.HOME ? [['HOME', env.HOME]] : []);
  try {
    planner.visit(parse(source), [cwd], variables);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    planner.analysis.isParsed = false;
  }
  if (source.includes('\0')) planner.analysis.isParsed = false;
  return planner.analysis;
}
