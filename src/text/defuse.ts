// biome-ignore-all lint/suspicious/noControlCharactersInRegex: finding control characters is the job of this file
import { stringifyWithExactFields } from './exact-json.ts';

/** Colours and cursor moves, window titles and links, and character set switches. */
const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]{0,64}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-9A-Z])/g;
const CONTROL = /[\0-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]/g;
/** What a reader does not see, so that the text on either side of it reads as one. */
export const UNSEEN = new RegExp(`${ESCAPE_SEQUENCE.source}|${CONTROL.source}`, 'g');

/** Azure, TeamCity and GitHub's older form are obeyed anywhere in a line. */
const HASH_MARKER = /##(?=(?:vso|teamcity)?\[)/gi;
/** GitHub obeys a command's name at the start of a line. Names with a hyphen are all taken as commands; `::std::cout` is none. */
const COLON_MARKER = /((?:^|\n)[^\S\n]*:)(?=:(?:error|warning|notice|debug|echo|group|endgroup|[a-z]+-[a-z-]+)\b)/gi;

/** What a reader would see: no escape sequence, and no control character but tab and line feed. XML can hold all of it. */
export function plainText(text: string): string {
  return text.toWellFormed().replace(ESCAPE_SEQUENCE, '').replace(/\r\n?/g, '\n').replace(CONTROL, '');
}

/** Text that can command neither a terminal nor a CI system. GitLab's markers need the control characters that go. */
export function defuse(text: string): string {
  return plainText(text).replace(HASH_MARKER, '## ').replace(COLON_MARKER, '$1 ');
}

/** JSON that is safe in any log and exact once parsed. Without `indent` it is one line. */
export function safeJson(value: unknown, indent?: number): string {
  return defuseJson(stringifyWithExactFields(value, indent) ?? 'null');
}

export function defuseJson(json: string): string {
  return json
    .replace(HASH_MARKER, '#\\u0023')
    .replace(/[\x7f-\x9f\u2028\u2029]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export const toJsonFile = (value: unknown): string => `${safeJson(value, 2)}\n`;
