// secretlint's rules, which are loaded once a text holds something that starts like a token.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { Span } from './private-keys.ts';

/** The parts of secretlint's interface for rules that these rules use. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: Span }): void },
    options: object,
  ): { file(source: { content: string }): void };
}

/** Runs one rule, by the end of its ID. secretlint's own runner is asynchronous, and a mask cannot wait. */
export function runRule(name: string, content: string): Span[] {
  const spans: Span[] = [];
  const rule = (rules as Rule[]).find(({ meta }) => meta.id === `@secretlint/secretlint-rule-${name}`);
  const context = {
    createTranslator: () => (): void => {},
    report: ({ range }: { range: Span }): unknown => spans.push(range),
  };
  rule?.create(context, {}).file({ content });
  return spans;
}
