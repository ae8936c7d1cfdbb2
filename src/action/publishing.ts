// The inputs `publish` and `comment`, as the flags of `boldcreate publish`.
import { messageOf, UsageError } from '../core/errors.ts';
import type { Choices, Delivery } from '../publish/delivery.ts';
import { chooseWays, publish, type Way } from '../publish/publish.ts';
import { parseArguments } from '../settings/arguments.ts';
import { flagName, optionEntries } from '../settings/options.ts';
import { parseOption } from '../settings/settings.ts';
import type { ActionContext, Work } from './context.ts';
import { type Inputs, isOn } from './inputs.ts';
import { splitWords } from './words.ts';

export type PublishFlags = Choices & Partial<Record<Way, boolean>>;

const OWN_OPTIONS = optionEntries.filter(([, { commands }]) => commands.includes('publish'));
const SWITCHES = OWN_OPTIONS.flatMap(([key, { kind }]) => (kind.placeholder ? [] : flagName(key)));

/** A switch needs no dashes, and commas may part the switches. */
export function readPublishFlags(inputs: Inputs): PublishFlags {
  const takesValue = (word = ''): boolean =>
    OWN_OPTIONS.some(([key, { kind }]) => kind.placeholder && word === `--${flagName(key)}`);
  const argv = splitWords(inputs.publish, 'publish').flatMap((word, at, all) => {
    if (takesValue(all[at - 1]) || word.includes('=')) return word;
    const names = word.split(',').filter(Boolean);
    return names.map((name) => (SWITCHES.includes(name.toLowerCase()) ? `--${name.toLowerCase()}` : name));
  });
  const { flags, words, unknown, empty } = parseArguments(['publish', ...argv]);
  const foreign = Object.keys(flags).filter((name) => !OWN_OPTIONS.some(([key]) => key === name));
  const [odd] = [...words, ...unknown, ...empty, ...foreign];
  if (odd)
    throw new UsageError(`The input publish cannot use ${JSON.stringify(odd)}. It takes: ${SWITCHES.join(', ')}.`);
  const values = OWN_OPTIONS.flatMap(([key, option]) => {
    const texts = flags[key];
    return texts ? [[key, parseOption(option, texts, `--${flagName(key)} in the input publish`)]] : [];
  });
  return { key: inputs.key || inputs['comment-key'], ...Object.fromEntries(values) };
}

/** Checks now, before the run has cost anything, that all that `publish` asks for has somewhere to go. */
export function planDelivery(
  flags: PublishFlags,
  open: () => Delivery,
  { inputs, warn }: ActionContext,
): Work['deliver'] {
  const ways = inputs.publish ? chooseWays(flags, open()) : [];
  const wantsComment = isOn(inputs, 'comment') && !ways.includes('comment');
  if (inputs.from && ways.length === 0 && !wantsComment)
    throw new UsageError('The input from needs the input publish.');
  return async (evidence) => {
    const problems = ways.length > 0 ? await publish(evidence, ways, open()) : [];
    const comment = async (): Promise<string[]> => publish(evidence, ['comment'], open());
    const mild = wantsComment ? await comment().catch((error) => [`There is no comment. ${messageOf(error)}`]) : [];
    mild.forEach(warn);
    return problems;
  };
}
