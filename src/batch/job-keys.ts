// The keys of a job: a few of its own, and print mode's flags from the one table of options.
import { flagName, type Option, type OptionKey, optionEntries } from '../settings/options.ts';
import { someText } from '../settings/values.ts';

const OWN = {
  name: { kind: someText('NAME'), help: 'Names the job in reports, and its folder in --output-dir' },
  prompt: { kind: someText('TEXT'), help: 'What the agent is to do' },
  each: {
    kind: someText('GLOB'),
    list: 'repeated',
    help: 'One job for each match of a glob, or for each item of a list',
  },
  setup: { kind: someText('COMMAND'), list: 'repeated', help: "Runs before the agent, in the job's copy of the tree" },
} as const;

export type JobKey = OptionKey | keyof typeof OWN;

export interface JobField extends Pick<Option, 'kind' | 'list' | 'help'> {
  key: JobKey;
  /** As it is written in the file. */
  name: string;
}

/** Flags that cannot mean in a job what they mean alone, and why. */
export const REFUSED: Partial<Record<JobKey, string>> = {
  outputDir: 'each job has a folder in the --output-dir of the batch',
  continue: 'a job has no latest conversation of its own; name one with resume',
};

export const JOB_FIELDS: JobField[] = [
  ...Object.entries(OWN).map(([name, field]) => ({ ...field, key: name as JobKey, name })),
  ...optionEntries
    .filter(([, { commands }]) => commands.includes('print'))
    .map(([key, option]) => ({ ...option, key, name: flagName(key) })),
];

export const ITEM = /\{\{ *item *\}\}/gi;

export const hasItem = (text: string): boolean => text.search(ITEM) !== -1;

/** The keys whose JSON may be written as YAML. */
export const takesJson = (key: JobKey): boolean => ['jsonSchema', 'settings', 'agents'].includes(key);
