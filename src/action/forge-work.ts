import { UsageError } from '../core/errors.ts';
import { ForgeError } from '../forges/api.ts';
import { readCiEvent, readPayload, type Said } from '../forges/ci-event.ts';
import { type Delivery, openDelivery } from '../publish/delivery.ts';
import { readFinishedRun } from '../publish/finished-run.ts';
import { toResult } from '../reports/result.ts';
import { defuse } from '../text/defuse.ts';
import { workingFolder } from './command-line.ts';
import type { ActionContext, Work } from './context.ts';
import type { Evidence } from './evidence.ts';
import { gatherForgeData } from './forge-data.ts';
import { type Inputs, isOn, jobEnvironment } from './inputs.ts';
import { findMention } from './mention.ts';
import { type PublishFlags, planDelivery, readPublishFlags } from './publishing.ts';

/** The event is read at once, since a command could rewrite its file. A missing token is an error only where it is used. */
function prepareDelivery(choices: PublishFlags, { env, inputs, mask, cancel, warn }: ActionContext): () => Delivery {
  const tokens = { GITHUB_TOKEN: inputs['github-token'], GH_TOKEN: undefined, GITEA_TOKEN: undefined };
  const say = (line: string): void => void process.stderr.write(`${defuse(mask.hide(line))}\n`);
  try {
    const replyTo = inputs.trigger ? (readPayload(env).comment ?? readPayload(env).review)?.id : undefined;
    const delivery = openDelivery({
      env: { ...jobEnvironment(env), ...tokens },
      choices,
      replyTo,
      signal: cancel,
      say,
      warn,
    });
    return () => delivery;
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

function readEarlier({ inputs, folder, mask }: ActionContext): Evidence {
  if (inputs.prompt.trim() || inputs['prompt-file'])
    throw new UsageError('The input from runs no agent, so it takes no prompt.');
  const { run, source } = readFinishedRun({ home: folder, cwd: workingFolder(inputs) }, inputs.from, mask);
  return { run, source, result: toResult(run), isReported: true };
}

function amend(inputs: Inputs, flags: PublishFlags, mention: Said | undefined): Inputs {
  if (mention && inputs['prompt-file'])
    throw new UsageError('With trigger the comment is the prompt. Add to it with prompt, not prompt-file.');
  const needsPatch = (flags.push || flags.pullRequest) && /^(false)?$/i.test(inputs.patch);
  const prompt = [inputs.prompt, mention?.body].filter(Boolean).join('\n\n');
  return { ...inputs, prompt, patch: needsPatch ? 'true' : inputs.patch };
}

async function plan(context: ActionContext): Promise<Work | undefined> {
  const { env, inputs } = context;
  const flags = readPublishFlags(inputs);
  const open = prepareDelivery(flags, context);
  const mention = inputs.trigger ? await findMention(readPayload(env), inputs.trigger, open()) : undefined;
  if (typeof mention === 'string') return void open().say(`There is nothing to do, since ${mention}.`);
  const deliver = planDelivery(flags, open, context);
  if (inputs.from) return { inputs, flags: [], deliver, earlier: readEarlier(context) };
  const amended = amend(inputs, flags, mention);
  const hasPull = flags.number !== undefined || readCiEvent(env).target?.isPull === true;
  const converges = hasPull && (flags.review === true || isOn(inputs, 'review'));
  const data = await gatherForgeData(open, { mention, converges }, context);
  return { inputs: amended, flags: [...(flags.review || flags.issue ? ['--findings'] : []), ...data], deliver };
}

/** Undefined where `trigger` finds nothing to do. */
export function planForgeWork(context: ActionContext): Promise<Work | undefined> {
  return plan(context).catch((error) => {
    // Without its open threads, a review could pass that should not.
    if (error instanceof ForgeError) throw new UsageError(`The run could not be prepared. ${error.message}`);
    throw error;
  });
}
