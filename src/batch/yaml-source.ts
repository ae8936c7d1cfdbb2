import { isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseDocument, visit, type YAMLMap } from 'yaml';
import { UsageError } from '../core/errors.ts';

export interface Entry {
  name: string;
  /** Such as `jobs.yml, line 3`. */
  where: string;
  value: Node | undefined;
}

const QUOTE_IT = 'Put a text in quotes if it holds ": " or starts with a sign such as * or {.';

/** A YAML file whose every part can say which line it is on. */
export class YamlSource {
  readonly root: Node | undefined;
  readonly warn: (text: string) => void;
  readonly #file: string;
  readonly #text: string;
  readonly #lines = new LineCounter();
  readonly #document: ReturnType<typeof parseDocument>;
  /** The library searches the whole document for each alias. */
  readonly #targets = new Map<Node, Node>();
  readonly #merged = new Map<YAMLMap, Entry[]>();

  constructor(file: string, text: string, warn: (text: string) => void) {
    this.warn = warn;
    this.#file = file;
    this.#text = text;
    this.#document = parseDocument(text, { lineCounter: this.#lines, prettyErrors: false, merge: true });
    // An unknown tag is only a warning, but it would drop the start of a value such as `!docs/*`.
    const [problem] = [...this.#document.errors, ...this.#document.warnings];
    if (problem) {
      const { code, message, pos } = problem;
      const what = code === 'MULTIPLE_DOCS' ? 'A second document starts here' : message.replace(/\.$/, '');
      const hint = ['MULTIPLE_DOCS', 'DUPLICATE_KEY', 'TAB_AS_INDENT'].includes(code) ? '' : ` ${QUOTE_IT}`;
      throw new UsageError(`${this.#at(pos[0])}: This is not valid YAML. ${what}.${hint}`);
    }
    const anchors = new Map<string, Node>();
    visit(this.#document, {
      Node: (_, node) => {
        if (node.anchor) anchors.set(node.anchor, node);
        if (!isAlias(node)) return;
        const target = anchors.get(node.source);
        if (!target) throw new UsageError(`${this.where(node)}: There is no anchor &${node.source}. ${QUOTE_IT}`);
        this.#targets.set(node, target);
      },
    });
    this.root = this.#resolve(this.#document.contents);
  }

  where(node: Node | undefined): string {
    return this.#at(node?.range?.[0] ?? 0);
  }

  /** A scalar as it was written, so that 007 and 1e3 stay what they are. */
  text(node: Node | undefined): string | undefined {
    return isScalar(node) ? (node.source ?? String(node.value)) : undefined;
  }

  /** The comment that ends a text without quotes on its own line, with the spaces before it. */
  commentAfter(node: Node | undefined): string | undefined {
    if (!isScalar(node) || node.type !== 'PLAIN' || !node.range) return undefined;
    const comment = /[ \t]+#.*/y;
    comment.lastIndex = node.range[1];
    return comment.exec(this.#text)?.[0];
  }

  json(node: Node): string {
    return JSON.stringify(node.toJS(this.#document));
  }

  items(node: Node | undefined): (Node | undefined)[] | undefined {
    return isSeq(node) ? node.items.map((item) => this.#resolve(item)) : undefined;
  }

  /** The entries of a map, with those that it takes from others by `<<`. */
  entries(node: Node | undefined): Entry[] | undefined {
    if (!isMap(node)) return undefined;
    const known = this.#merged.get(node);
    if (known) return known;
    // A map that merges itself finds nothing there.
    this.#merged.set(node, []);
    const own = node.items.map(({ key, value }) => ({
      name: this.text(this.#resolve(key)) ?? String(key),
      where: this.where(key as Node),
      value: this.#resolve(value),
    }));
    const inherited = own
      .filter(({ name }) => name === '<<')
      .flatMap(({ value, where }) => (this.items(value) ?? [value]).map((base) => ({ base, where })))
      .toReversed()
      .flatMap(({ base, where }) => {
        const entries = this.entries(base);
        if (!entries) throw new UsageError(`${where}: << takes an alias of a map, such as *shared.`);
        return entries;
      });
    const byName = new Map([...inherited, ...own].map((entry) => [entry.name, entry]));
    byName.delete('<<');
    this.#merged.set(node, [...byName.values()]);
    return this.#merged.get(node);
  }

  /** Undefined for null, which is how YAML says "not set". */
  #resolve(value: unknown): Node | undefined {
    const node = this.#targets.get(value as Node) ?? (value as Node | null);
    return !node || (isScalar(node) && node.value === null) ? undefined : node;
  }

  #at(offset: number): string {
    return `${this.#file}, line ${Math.max(1, this.#lines.linePos(offset).line)}`;
  }
}
