import { createHash } from 'node:crypto';
import { type Finding, SEVERITIES } from '../core/events.ts';
import { head } from '../text/cut.ts';

export type Report = Omit<Finding, 'fingerprint'>;

const LONGEST_MERGED_DETAIL = 12_000;
/** A shortened title is looked for among this many of the latest findings on its line. */
const MOST_COMPARED = 100;
const FILLERS = new Set('a an the in of on at to is are for with by via from and'.split(' '));
const ADVISORY = /\b(?:cve|go|pysec|rustsec)-\d{4}-\d+|\bghsa(?:-\w{4}){3}/g;

/** What a finding is recognised by. */
interface Identity {
  place: string;
  advisories: string;
  /** What it is called by something other than the model's prose: its advisories, or else its rule. */
  name: string;
  words: string[];
}

interface Entry extends Identity {
  finding: Finding;
}

function wordsOf(title: string): string[] {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+(?:[.\d]*\d)?/gu) ?? [];
  // At the end, as in "vitamin A", a short word is a name.
  const telling = words.filter((word, at) => !FILLERS.has(word) || at === words.length - 1);
  return telling.length > 0 ? [...new Set(telling)].sort() : [title];
}

function identify({ title, rule = '', file }: Report, anchor: string | undefined): Identity {
  const advisories = [...new Set(`${title} ${rule}`.toLowerCase().match(ADVISORY))].sort().join();
  const name = advisories || rule.toLowerCase().replace(/[\s_]+/g, '-');
  return { place: JSON.stringify([file, anchor]), advisories, name, words: wordsOf(title) };
}

/** Keys for one title within a scope. Two reports with different names are never the same. */
function titleKeys(scope: string, { name, words }: Identity): { own: string[]; sought: string[] } {
  const key = (suffix: string): string => `${scope} title ${words.join()} ${suffix}`;
  return { own: [key('any'), key(`=${name}`)], sought: name ? [key(`=${name}`), key('=')] : [key('any')] };
}

/** Of two reports on one line. With no line to tie them, "lodash is old" and "lodash.merge is old" are two findings. */
function abridges(known: Entry, report: Report, { name, words }: Identity): boolean {
  if ((known.name && name) || known.finding.severity !== report.severity) return false;
  const [fewer, more] = known.words.length < words.length ? [known.words, words] : [words, known.words];
  return fewer.every((word) => more.includes(word));
}

/** The graver severity stands, and whatever the repeat says anew is kept, in case it was no repeat after all. */
function merge(known: Finding, report: Report): Finding {
  const isGraver = SEVERITIES.indexOf(report.severity) > SEVERITIES.indexOf(known.severity);
  const said = `${known.title}\n${known.detail}`;
  const news = [report.title, report.detail].filter((text) => !said.includes(text)).join(': ');
  return {
    ...known,
    // A suggestion replaces exactly the lines that it came with.
    ...(known.suggestion === undefined && report.suggestion !== undefined && placeOf(report)),
    severity: isGraver ? report.severity : known.severity,
    rule: known.rule ?? report.rule,
    detail: news ? head(`${known.detail}\n\nAlso reported: ${news}`, LONGEST_MERGED_DETAIL) : known.detail,
  };
}

function placeOf({ file, line, end_line, code, suggestion }: Report): Partial<Finding> {
  return { file, line, end_line, code, suggestion };
}

/** A finding of the baseline, seen again. It keeps its words, so that a chain of baselines does not grow. */
function renew(known: Finding, report: Report): Finding {
  const state = known.state === 'fixed' ? 'open' : known.state;
  return { ...known, ...(report.file && placeOf(report)), severity: merge(known, report).severity, state };
}

/** Gives each report its fingerprint, or finds the finding that it repeats, in this run or in the baseline. */
export class FindingRegister {
  readonly #byFingerprint = new Map<string, Entry>();
  readonly #byKey = new Map<string, Entry>();
  readonly #byLine = new Map<string, Entry[]>();
  readonly #uses = new Map<string, number>();

  /** Adds a finding of the baseline, or one carried on from an earlier run. One that a person wrote may lack a fingerprint. */
  addKnown(report: Report & Partial<Finding>, anchor: string | undefined): Finding {
    const identity = identify(report, anchor);
    const entry = this.#add(report, identity, report.fingerprint ?? this.#nextFingerprint(report, identity));
    // An advisory is the same on any line. So is a title, once its own line is gone or where it never had one.
    const scope = `known ${report.file ?? ''}`;
    if (identity.advisories) this.#index(entry, [`${scope} ${identity.advisories}`]);
    if (report.line === undefined) this.#index(entry, titleKeys(scope, identity).own);
    return entry.finding;
  }

  report(report: Report, anchor: string | undefined): { finding: Finding; isNew: boolean } {
    const identity = identify(report, anchor);
    const known = this.#findRepeated(report, identity) ?? this.#findKnown(report, identity);
    if (!known) {
      const { finding } = this.#add({ ...report, state: 'new' }, identity, this.#nextFingerprint(report, identity));
      return { finding, isNew: true };
    }
    known.finding = (known.finding.state === 'new' ? merge : renew)(known.finding, report);
    return { finding: known.finding, isNew: false };
  }

  isTaken(fingerprint: string): boolean {
    return this.#byFingerprint.has(fingerprint);
  }

  /** Whether an entry of the baseline stands for a finding of an earlier run. */
  knows(finding: Finding): boolean {
    const same = this.#byFingerprint.get(finding.fingerprint);
    // With no line, two runs give one fingerprint to different problems.
    if (same && (finding.line !== undefined || same.finding.title === finding.title)) return true;
    return this.#findKnown(finding, identify(finding, undefined)) !== undefined;
  }

  /** Undefined where no finding of the baseline has this fingerprint. */
  markFixed(fingerprint: string): Finding | undefined {
    const known = this.#byFingerprint.get(fingerprint);
    if (!known || known.finding.state === 'new') return undefined;
    known.finding = { ...known.finding, state: 'fixed', suggestion: undefined };
    return known.finding;
  }

  #findRepeated(report: Report, identity: Identity): Entry | undefined {
    const { place, name } = identity;
    const { sought } = titleKeys(place, identity);
    if (report.line === undefined) return this.#first(sought);
    const neighbours = this.#byLine.get(place)?.slice(-MOST_COMPARED);
    return this.#first([`${place} ${name}`, ...sought]) ?? neighbours?.find((each) => abridges(each, report, identity));
  }

  #findKnown(report: Report, identity: Identity): Entry | undefined {
    const scopes = [`known ${report.file ?? ''}`, 'known '];
    const keys = scopes.flatMap((scope) => [`${scope} ${identity.advisories}`, ...titleKeys(scope, identity).sought]);
    // With no line, a fingerprint tells only the order of reporting, and would pass a new problem off as an old one.
    const same = report.line === undefined ? undefined : this.#byFingerprint.get(hash(1, keyOf(report, identity)));
    return same && same.finding.state !== 'new' ? same : this.#first(keys);
  }

  #nextFingerprint(report: Report, identity: Identity): string {
    const key = keyOf(report, identity);
    let count = (this.#uses.get(key) ?? 0) + 1;
    while (this.#byFingerprint.has(hash(count, key))) count++;
    this.#uses.set(key, count);
    return hash(count, key);
  }

  #add(report: Report, identity: Identity, fingerprint: string): Entry {
    const { place, name } = identity;
    const entry = { ...identity, finding: { ...report, fingerprint } };
    this.#byFingerprint.set(fingerprint, entry);
    this.#index(entry, titleKeys(place, identity).own);
    if (report.line === undefined) return entry;
    if (name) this.#index(entry, [`${place} ${name}`]);
    if (!this.#byLine.get(place)?.push(entry)) this.#byLine.set(place, [entry]);
    return entry;
  }

  #index(entry: Entry, keys: string[]): void {
    for (const key of keys) if (!this.#byKey.has(key)) this.#byKey.set(key, entry);
  }

  #first(keys: string[]): Entry | undefined {
    return keys.map((key) => this.#byKey.get(key)).find(Boolean);
  }
}

/** Only a finding with neither a name nor a place has nothing but its wording to go by. */
function keyOf({ file, severity }: Report, { place, name, words }: Identity): string {
  return place + (name || (file ? severity : words.join()));
}

function hash(count: number, key: string): string {
  return createHash('sha256').update(`${count} ${key}`).digest('hex').slice(0, 32);
}
