// Runs the sign-in process once.
import { createRequire } from 'node:module';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { AccessError, UsageError } from '../../core/errors.ts';
import { parseObject } from '../../core/json.ts';
import type { Spawn } from '../../core/spawn.ts';
import { waitFor } from '../../core/time.ts';
import type { Settings } from '../../settings/settings.ts';
import { oneLine } from '../../text/cut.ts';
import { formatDuration } from '../../text/units.ts';
import { TransientError } from '../faults.ts';
import type { Grant, SignInFailure, SignInReply, SignInRequest } from './messages.ts';
import { identityVariables, METHODS } from './methods.ts';

const LONGEST_WAIT_MS = 60_000;
/** Node reads these before it runs a program. */
const NEEDED_AT_START = /^(PATH|LD_LIBRARY_PATH|SystemRoot|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA)$/i;

function hintFor({ method, env }: SignInRequest, message: string): string {
  if (method === 'aws') return "Check the job's AWS credentials, or set AWS_BEARER_TOKEN_BEDROCK";
  if (method === 'google') return 'Check GOOGLE_APPLICATION_CREDENTIALS';
  const { value } = identityVariables(method);
  if (env[value] && /jti|reused|expired/i.test(message)) {
    return `${value} cannot be renewed: let the issuer take a token more than once, or let one exchange last for the whole job`;
  }
  return `Check ${METHODS[method].variables?.join(' and ')}, and that the rule matches this job's identity token`;
}

function errorOf(request: SignInRequest, { message, kind }: SignInFailure): Error {
  if (kind === 'usage') return new UsageError(message);
  const { title } = METHODS[request.method];
  const said = oneLine(message, 600).replace(/\.$/, '');
  if (kind === 'lasting') return new AccessError(`Cannot sign in with ${title}: ${said}. ${hintFor(request, said)}.`);
  const fault = new TransientError(`signing in with ${title} failed (${said})`);
  return Object.assign(fault, { isUnreachable: kind === 'unreachable' });
}

/** Rejects with a `TransientError` where another try may help. */
export async function signIn(request: SignInRequest, { cwd, streamTimeout }: Settings, spawn: Spawn): Promise<Grant> {
  const program = createRequire(import.meta.url).resolve('#dist/sign-in');
  const env = Object.fromEntries(Object.entries(request.env).filter(([name]) => NEEDED_AT_START.test(name)));
  const { child, stop } = await spawn([process.execPath, program], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  // A write fails only once the process has ended, which shows in its output.
  child.stdin?.on('error', () => {}).end(JSON.stringify(request));
  const output = text(child.stdout as Readable).catch(() => '');
  const patienceMs = Math.min(streamTimeout, LONGEST_WAIT_MS);
  const end = await waitFor(output, patienceMs);
  await stop();
  if (end !== 'settled') {
    throw errorOf(request, { message: `no answer in ${formatDuration(patienceMs)}`, kind: 'transient' });
  }
  // A library may have printed lines of its own before it.
  const reply = parseObject((await output).split('\n').at(-1) ?? '') as SignInReply;
  if ('grant' in reply) return reply.grant;
  throw errorOf(request, reply.failure ?? { message: 'its process ended early', kind: 'transient' });
}
