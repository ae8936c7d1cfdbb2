import { type Command, flagName, isFlagOf, type Option, type OptionKey, optionEntries } from '../settings/options.ts';

const USAGE: Record<Exclude<Command, 'interactive'>, string> = {
  print: `BoldCreate puts a coding agent to work unattended.

Usage
  boldcreate -p "PROMPT" [options]     run one job and print the answer
  boldcreate                           talk to the agent at a terminal
  boldcreate init github audit         set a job up in GitHub, GitLab or cron
  boldcreate review [PROMPT]           review the change on this branch
  boldcreate publish RUN --review      deliver a run to GitHub, GitLab or Gitea
  boldcreate threads                   print a pull request's earlier findings
  boldcreate batch JOBS.yml            run many jobs
  boldcreate inspect [RUN...]          read, convert or merge runs
  boldcreate clean --older-than 30d    delete old workspaces
  boldcreate doctor                    check the key, model, shell, home and sandbox
  boldcreate completion bash|zsh|fish  print a script for shell completion

Examples
  boldcreate -p "audit the dependencies" --junit junit.xml
  boldcreate review --fail-on high
  boldcreate -p "fix the build" --mode auto --verify "npm test" --protect "test/**"

Exit codes
  0 success   1 failed    2 usage_error      3 model_error   4 incomplete
  5 blocked   75 locked   70 internal_error  128+n interrupted`,
  review: `Reviews a change for bugs, security flaws and missing tests.

Usage
  boldcreate review [PROMPT] [--base REF] [options]

Examples
  boldcreate review --fail-on high
  boldcreate review "look hardest at the locking" --base HEAD~3
  boldcreate review --base main --head refs/pull/12/head`,
  publish: `Delivers a finished run to GitHub, GitLab or Gitea. It calls no model, and runs none of the checkout's code.

Usage
  boldcreate publish RUN [options]    RUN is an exported folder, a workspace or an ID

Examples
  boldcreate publish out --review --number 12
  boldcreate publish out --pull-request --key upgrade --dry-run`,
  threads: `Prints the findings that earlier reviews posted on a pull request, with their replies, for --baseline.

Usage
  boldcreate threads [--number N] > threads.json`,
  batch: `Runs each job of a file as a run of its own, and merges the reports.

Usage
  boldcreate batch JOBS.yml [options]

Examples
  boldcreate batch jobs.yml --concurrency 4 --output-dir out
  boldcreate batch jobs.yml --shard 2/8 --output-dir out-2`,
  inspect: `Reads runs from their transcripts, also ones that were killed or are still going.

Usage
  boldcreate inspect [RUN...] [options]    RUN is an ID, a workspace or an exported folder; the default is the latest

Examples
  boldcreate inspect --output-dir out
  boldcreate inspect out-1 out-2 --check --junit junit.xml`,
  clean: `Deletes old workspaces. Nothing else ever deletes one.

Usage
  boldcreate clean --older-than 30d`,
  doctor: `Checks the key, model, shell, home and sandbox, and says how to mend each.

Usage
  boldcreate doctor [options]`,
  init: `Writes a GitHub workflow or a GitLab job, or prints a crontab line. It overwrites nothing.

Usage
  boldcreate init github|gitlab|cron audit|review|fix [options]

Examples
  boldcreate init github review --source acme/boldcreate@v0.1.0
  boldcreate init gitlab fix --source acme/boldcreate@v0.1.0 --install "uv sync" --verify "uv run pytest"
  boldcreate init cron audit`,
  completion: `Prints a script for shell completion.

Examples
  boldcreate completion bash >> ~/.bashrc
  boldcreate completion zsh >> ~/.zshrc
  boldcreate completion fish > ~/.config/fish/completions/boldcreate.fish`,
};

/** Such as `-p, --print` or `--model PROVIDER/ID`. */
export function describeFlag(key: OptionKey, { short, kind }: Option): string {
  return `${short ? `-${short}, ` : ''}--${flagName(key)}${kind.placeholder ? ` ${kind.placeholder}` : ''}`;
}

export function describeOption({ help, kind, list, default: usual }: Option): string {
  const notes = [kind.choices?.join(', '), list === 'repeated' && 'repeatable', usual && `default ${usual}`].filter(
    Boolean,
  );
  return notes.length > 0 ? `${help} (${notes.join('; ')})` : help;
}

export function helpText(asked: Command): string {
  const command = asked === 'interactive' ? 'print' : asked;
  const row = (name: string, option: Option): string => `  ${name.padEnd(33)} ${describeOption(option)}`;
  const options = optionEntries.filter(
    ([key, option]) => isFlagOf(command, option) && (command === 'print' || key !== 'print'),
  );
  const sections = [...new Set(options.map(([, { group }]) => group))].map((title) => [
    title,
    ...options
      .filter(([, { group }]) => group === title)
      .map(([key, option]) => row(describeFlag(key, option), option)),
  ]);
  const variables = optionEntries.flatMap(([, option]) => (option.variable ? row(option.variable, option) : []));
  if (command === 'print') sections.push(['Variables', ...variables]);
  return `${[USAGE[command], ...sections.map((lines) => lines.join('\n'))].join('\n\n')}\n`;
}
