import type { Node } from 'yaml';
import { messageOf, UsageError } from '../core/errors.ts';
import { closestName } from '../settings/closest-name.ts';
import { flagName, optionEntries } from '../settings/options.ts';
import { spelling } from '../settings/stored-settings.ts';
import { readUserFile, type Warn } from '../settings/user-files.ts';
import { oneLine } from '../text/cut.ts';
import { JOB_FIELDS, type JobField, type JobKey, REFUSED, takesJson } from './job-keys.ts';
import { type Entry, YamlSource } from './yaml-source.ts';

/** One key of a job, with its value as the texts that a flag would have been given. */
export interface Written {
  field: JobField;
  texts: string[];
  isList: boolean;
  where: string;
}

/** A job of the file, over the defaults, before `each` makes many of it. */
export interface JobTemplate {
  values: Map<JobKey, Written>;
  where: string;
}

const TOP_KEYS = ['defaults', 'jobs'];
const FIELDS = new Map(JOB_FIELDS.map((field) => [spelling(field.name), field]));
/** A job's own value adds to the default, so that naming one more guard never drops the others. */
const GUARDS: JobKey[] = ['protect', 'disallowedTools'];
const PROSE: JobKey[] = ['prompt', 'expect', 'systemPrompt', 'appendSystemPrompt'];
const EXAMPLE = '{ name: audit, prompt: audit the dependencies }';

function unknownKey({ name, where }: Entry, names: string[], otherwise: string): UsageError {
  const closest = closestName(name, names);
  return new UsageError(`${where}: There is no key "${name}". ${closest ? `Did you mean ${closest}?` : otherwise}`);
}

function fieldOf(entry: Entry): JobField {
  const field = FIELDS.get(spelling(entry.name));
  const refusal = field && REFUSED[field.key];
  if (refusal) throw new UsageError(`${entry.where}: A job cannot have ${field.name}: ${refusal}.`);
  if (field) return field;
  const [key, option] = optionEntries.find(([other]) => spelling(other) === spelling(entry.name)) ?? [];
  if (key && option?.commands.includes('batch')) {
    throw new UsageError(`${entry.where}: ${entry.name} is for the whole batch. Pass --${flagName(key)} instead.`);
  }
  const hint = entry.value
    ? 'A job takes name, prompt, each, setup and the flags of boldcreate -p.'
    : 'Inside { }, put a text in quotes if it holds a comma.';
  const names = JOB_FIELDS.map(({ name }) => name);
  throw unknownKey(entry, names, hint);
}

/** In YAML, `Fix issue #12` is `Fix issue` and a comment. One that stands apart from the text is plainly meant as one. */
function checkComment(source: YamlSource, node: Node | undefined, { key, name }: JobField): void {
  const comment = source.commentAfter(node) ?? '';
  const isCut = /^( #\S|\s+#\d)/.test(comment) && [...PROSE, 'name', 'each'].includes(key);
  if (!isCut && !(comment.startsWith(' #') && PROSE.includes(key))) return;
  const problem = `${source.where(node)}: YAML takes "${oneLine(comment, 40)}" for a comment, and leaves it out of ${name}. Put the text in quotes.`;
  if (isCut) throw new UsageError(problem);
  source.warn(problem);
}

function readValue(source: YamlSource, entry: Entry): Written {
  const { where, value } = entry;
  const field = fieldOf(entry);
  const items = field.list && source.items(value);
  const texts = (items ?? (value ? [value] : [])).map((node) => {
    checkComment(source, node, field);
    const text = source.text(node);
    if (text?.includes('\0')) throw new UsageError(`${where}: ${field.name} cannot hold a NUL character.`);
    if (text !== undefined) return text;
    if (takesJson(field.key) && node && source.entries(node)) return source.json(node);
    const shape = field.list ? 'one value or a list of values' : 'one value';
    throw new UsageError(`${where}: ${field.name} takes ${shape}. Put a text in quotes if it holds ": ", { or [.`);
  });
  // As with --tools "", no tools is not the same as leaving the key out.
  return { field, where, isList: Boolean(items), texts: field.key === 'tools' && items ? [texts.join()] : texts };
}

function readValues(source: YamlSource, { value, where }: Omit<Entry, 'name'>, what: string): JobTemplate['values'] {
  const entries = source.entries(value);
  if (!entries) throw new UsageError(`${where}: ${what}.`);
  const values: JobTemplate['values'] = new Map();
  for (const entry of entries) {
    if (spelling(entry.name) === 'nostdin') continue;
    const written = readValue(source, entry);
    const { key, name } = written.field;
    if (values.has(key)) throw new UsageError(`${entry.where}: ${name} is given twice. Keep one.`);
    values.set(key, written);
  }
  return values;
}

function overDefaults(defaults: JobTemplate['values'], own: JobTemplate['values']): JobTemplate['values'] {
  const values = new Map([...defaults, ...own]);
  if (own.has('prompt') !== own.has('promptFile')) values.delete(own.has('prompt') ? 'promptFile' : 'prompt');
  for (const key of GUARDS) {
    const usual = defaults.get(key);
    const added = own.get(key);
    if (usual && added) values.set(key, { ...added, texts: [...usual.texts, ...added.texts] });
  }
  return new Map([...values].filter(([key, { texts }]) => texts.length > 0 || key === 'each'));
}

function readTemplates(source: YamlSource): JobTemplate[] {
  const top = (source.entries(source.root) ?? []).filter(({ name }) => !/^(x-|\$schema$)/.test(name));
  const stray = top.find(({ name }) => !TOP_KEYS.includes(spelling(name)));
  if (stray) throw unknownKey(stray, TOP_KEYS, 'The file takes defaults and jobs.');
  const [defaults, jobs] = TOP_KEYS.map((key) => {
    const [entry, again] = top.filter(({ name }) => spelling(name) === key);
    if (again) throw new UsageError(`${again.where}: ${key} is given twice. Keep one.`);
    return entry;
  });
  const items = source.items(jobs?.value);
  if (!jobs || !items?.length) {
    throw new UsageError(`${jobs?.where ?? source.where(source.root)}: Expected a list such as jobs: [${EXAMPLE}].`);
  }
  const usual = defaults?.value
    ? readValues(source, defaults, 'defaults must be a map such as { mode: auto }')
    : new Map();
  if (usual.has('name')) throw new UsageError(`${usual.get('name').where}: Each job needs a name of its own.`);
  return items.map((value) => {
    const where = value ? source.where(value) : jobs.where;
    const own = readValues(source, { value, where }, `A job must be a map such as ${EXAMPLE}`);
    return { where, values: overDefaults(usual, own) };
  });
}

export async function readJobFile(file: string, warn: Warn = () => {}): Promise<JobTemplate[]> {
  const text = await readUserFile(file, 'the job file', warn);
  try {
    return readTemplates(new YamlSource(file, text, warn));
  } catch (error) {
    // Text that was copied from a web page looks right, so the error alone would be a riddle.
    const line = text.split('\n').findIndex((each) => /^[ -]*([\w-]+:)?\u00a0/.test(each)) + 1;
    const hint = line ? ` Line ${line} has a no-break space, where YAML needs a plain one.` : '';
    if (error instanceof UsageError) throw new UsageError(error.message + hint);
    // The library throws on aliases that multiply or refer to themselves, and on nesting without end.
    throw new UsageError(`Cannot read the job file ${file}: ${messageOf(error).split('\n')[0]}.`);
  }
}
