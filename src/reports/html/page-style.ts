export const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --well: #f3f4f7; --ink: #1b1f27; --faint: #5b6472;
  --line: #dfe3e9; --good: #16753a; --bad: #c2222d; --warn: #8f5c00; --accent: #3558d4; --tone: var(--faint);
  --mono: 12.5px/1.55 ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace }
@media (prefers-color-scheme: dark) {
  :root { --page: #0f1218; --card: #171b23; --well: #10131a; --ink: #e4e8ef; --faint: #98a2b3; --line: #2a303c;
    --good: #53c47a; --bad: #ff7b80; --warn: #e3b04b; --accent: #8ea8ff }
}
* { box-sizing: border-box }
body { max-width: 1080px; margin: 0 auto; padding: 24px 16px 48px; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere }
a { color: var(--accent) }
h2 { margin: 24px 0 8px; font-size: 15px }
h2 small { margin-left: 6px; font-size: 13px; font-weight: 400 }
small, footer, dt { color: var(--faint) }
footer { margin-top: 24px; font-size: 13px }
code, pre { font: var(--mono) }
pre { margin: 0; padding: 10px 14px; background: var(--well); white-space: pre-wrap; max-height: 32em; overflow: auto }
.from-end { display: flex; flex-direction: column-reverse; max-height: 22em }
.good { --tone: var(--good) } .bad { --tone: var(--bad) } .warn { --tone: var(--warn) } .plain { --tone: var(--faint) }
.card { background: var(--card); border: 1px solid var(--line); border-radius: 10px; overflow: hidden }

.verdict { padding: 18px 22px; border-left: 6px solid var(--tone) }
.verdict h1 { margin: 0; font-size: 26px; line-height: 1.25; color: var(--tone) }
.verdict h1 small { margin-left: 10px; font-size: 14px; font-weight: 400 }
.verdict p { margin: 6px 0 0; font-size: 17px }
.verdict ul { margin: 6px 0 0; padding-left: 20px }
.verdict .job { margin-top: 10px; font-size: 14px; color: var(--faint) }
dl { display: flex; flex-wrap: wrap; gap: 8px 32px; margin: 0 }
.verdict dl { margin-top: 14px; padding-top: 12px; border-top: 1px solid var(--line) }
dt { font-size: 12px } dd { margin: 0; font-weight: 600; font-variant-numeric: tabular-nums }

.prose, .padded { padding: 12px 16px }
.prose > :first-child { margin-top: 0 } .prose > :last-child { margin-bottom: 0 }
.prose p, .prose ul, .prose ol, .prose pre, .prose table { margin: 8px 0 }
.prose :not(pre) > code { padding: 1px 4px; border-radius: 4px; background: var(--well) }
.prose table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal }
.prose th, .prose td { padding: 4px 12px; border: 1px solid var(--line); text-align: left }
.prose blockquote { margin: 8px 0; padding-left: 12px; border-left: 3px solid var(--line) }
ul.padded { margin: 0; padding-left: 34px }

.card > * + *, .group > * + * { border-top: 1px solid var(--line) }
.verdict > * + *, .prose > * + *, ul.card > * + *, dl.card > * + * { border-top: 0 }
summary { display: flex; gap: 10px; align-items: baseline; padding: 6px 14px; cursor: pointer; list-style: none }
summary::-webkit-details-marker { display: none }
summary:hover { background: var(--well) }
summary:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
summary::after { content: "›"; flex: none; width: 8px; color: var(--faint) }
[open] > summary::after { rotate: 90deg }
summary > b { flex: none; width: 14px; color: var(--tone); text-align: center }
summary > small { flex: none; max-width: 40%; font-size: 12.5px }
summary > time { flex: none; width: 42px; font: var(--mono); color: var(--faint); text-align: right; white-space: nowrap }
.title { flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
span.title { font-size: 14px }
[open] > summary > .title { white-space: normal }
.bad > summary > .ending, .warn > summary > .ending { color: var(--tone) }
.said > summary > .title { color: var(--faint); font-style: italic }
.helped > summary > .title { padding-left: 10px; border-left: 2px solid var(--accent) }
.group > summary { font-weight: 600 }
.severity { flex: none; width: 74px; border: 1px solid; border-radius: 99px; color: var(--tone); font-size: 12px;
  font-weight: 600; text-align: center }
.track { flex: none; align-self: center; width: 20%; height: 8px; border-radius: 4px; background: var(--well) }
.said .track { background: none }
.track i { display: block; min-width: 3px; height: 100%; border-radius: 4px; background: var(--tone) }
.about { margin: 0; padding: 4px 14px 6px; font-size: 12.5px; color: var(--faint) }
.diff { max-height: none; padding: 8px 0; background: none }
.diff span { display: block; padding: 0 14px }
.diff .good, .diff .bad, .diff .warn { color: var(--tone); background: color-mix(in srgb, var(--tone) 10%, transparent) }
.diff .plain { color: var(--faint) }
@media (max-width: 700px) { .track, summary > time { display: none } }
`;
