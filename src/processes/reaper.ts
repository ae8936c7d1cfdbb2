// Process 1 inherits every orphan, and Node cannot wait for a process that it did not start. A server that was killed
// would stay a zombie, which `kill -0` and `pgrep` take for alive. So process 1 runs BoldCreate again, under a reaper.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { ENDING_SIGNALS } from '../core/status.ts';
import { findProgram } from './find-shell.ts';

/** The number of the system call `prctl`, which differs between processors. */
const PRCTL: Record<string, number> = {
  x64: 157,
  arm64: 167,
  riscv64: 167,
  ia32: 172,
  arm: 172,
  s390x: 172,
  ppc64: 171,
};

/** 36 is PR_SET_CHILD_SUBREAPER. A long `$0` blanks the variables that /proc would show, the model key among them. */
const REAPER = `
  syscall(0 + shift, 36, 1, 0, 0, 0);
  my ($child, $early);
  $SIG{$_} = sub { $child ? kill $_[0], $child : ($early = $_[0]) } for qw(INT TERM HUP);
  defined($child = fork) or die "cannot fork: $!\\n";
  $child or exec { $ARGV[0] } @ARGV or die "cannot start: $!\\n";
  kill $early, $child if $early;
  $0 = 'boldcreate' . ' ' x 2**21;
  my $ended;
  do { $ended = wait } until $ended == $child || $ended < 0;
  exit($? & 127 ? 128 + ($? & 127) : $? >> 8);`;

/** Stdio, and the pipes that arguments name, as `<(git diff)` does. */
function descriptorsFor(args: string[]): (number | 'ignore')[] {
  const named = args.map((word) => Number(/\/(?:dev|proc\/self)\/fd\/(\d{1,3})$/.exec(word)?.[1] ?? 0));
  return Array.from({ length: Math.max(2, ...named) + 1 }, (_, at) => (at <= 2 || named.includes(at) ? at : 'ignore'));
}

/** Runs this same command under a reaper, and gives its exit code. Undefined where there is no Perl to be one. */
export async function runUnderReaper(): Promise<number | undefined> {
  const [perl, prctl] = [findProgram('perl', process.env), PRCTL[process.arch]];
  if (!perl || !prctl) return undefined;
  const argv = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const child = spawn(perl, ['-e', REAPER, '--', String(prctl), ...argv], {
    stdio: descriptorsFor(argv),
    env: { PERL_BADLANG: '0', ...process.env },
  });
  for (const signal of ENDING_SIGNALS) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, 'exit');
  return code ?? 128 + os.constants.signals[signal as NodeJS.Signals];
}
