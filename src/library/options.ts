// The library's options, typed from the one table, and their way to the flags that they stand for.
import { UsageError } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import type { RunResult } from '../reports/result.ts';
import type { StreamLine } from '../reports/stream-json.ts';
import { closestName } from '../settings/closest-name.ts';
import { type OPTIONS, type OptionKey, optionEntries } from '../settings/options.ts';
import type { RawOptions } from '../settings/settings.ts';
import type { Kind } from '../settings/values.ts';
import type { CustomTool } from './custom-tools.ts';

/** These are about a process's own streams. */
const LEFT_OUT = ['print', 'stdin', 'outputFormat', 'verbose', 'quiet'] as const;

type Table = Omit<typeof OPTIONS, (typeof LEFT_OUT)[number]>;
type IsOffered<Row> = Row extends { commands: readonly (infer Command)[] }
  ? [Command] extends [never]
    ? true
    : 'print' extends Command
      ? true
      : false
  : never;
/** A number may also be written as its flag would be, such as `10m` or `none`. */
type Single<Row> = Row extends { kind: Kind<infer T> }
  ? T extends number
    ? number | string
    : T extends object
      ? string
      : T
  : never;
type Given<Row> = Row extends { list: string } ? Single<Row> | readonly Single<Row>[] : Single<Row>;
type Flags = { [Key in keyof Table as IsOffered<Table[Key]> extends true ? Key : never]?: Given<Table[Key]> };

/** Print mode's flags in camelCase, and what a process would supply. */
export interface RunOptions extends Omit<Flags, 'jsonSchema' | 'settings' | 'agents'> {
  prompt?: string;
  /** Data for the job, as if it were piped in. */
  input?: string;
  /** The working folder. Paths in other options are from here. The default is the process's. */
  cwd?: string;
  /** All variables of the run, model keys included. The default is `process.env`. */
  env?: Record<string, string | undefined>;
  /** A schema, its JSON or its file. */
  jsonSchema?: string | object;
  /** Each of these is an object, its JSON or its file. */
  settings?: string | object;
  agents?: string | object;
  /** Ends the run as `interrupted`. */
  signal?: AbortSignal;
  /** Gets each line of `stream-json`, and the result last. If it throws, the run ends as an `internal_error`. */
  onEvent?: (event: StreamLine | RunResult) => void;
  customTools?: CustomTool[];
}

const NAMES: string[] = optionEntries
  .filter(
    ([key, { commands }]) => (commands.includes('print') || !commands.length) && !LEFT_OUT.some((out) => out === key),
  )
  .map(([key]) => key);

function toText(value: unknown): string {
  if (value === Infinity) return 'none';
  return isObject(value) ? JSON.stringify(value) : String(value);
}

/** `tools: []` means no tools, where any other empty list means nothing at all. */
export function toFlags(options: object): RawOptions {
  const entries = Object.entries(options).map(([key, value]): [string, string[]] => {
    const texts = [value ?? []].flat().map(toText);
    return [key, key === 'tools' && value && texts.length === 0 ? [''] : texts];
  });
  return Object.fromEntries(entries.filter(([, texts]) => texts.length > 0));
}

/** Throws a `UsageError` for a name that is no option, which would otherwise be passed over in silence. */
export function checkNames(flags: RawOptions): void {
  const unknown = (Object.keys(flags) as OptionKey[]).find((key) => !NAMES.includes(key));
  if (!unknown) return;
  const closest = closestName(unknown, [...NAMES, 'prompt', 'signal', 'onEvent', 'customTools']);
  throw new UsageError(`There is no option ${unknown}.${closest ? ` Did you mean ${closest}?` : ''}`);
}
