#pragma once

#include <string_view>

namespace heddle::detail {

/// The coverage page's style, on top of `page_theme`. Each state has a sign as well as a colour.
inline constexpr std::string_view coverage_style = R"css(
* { box-sizing: border-box; }
html { scroll-padding-top: 64px; }
body {
  max-width: 1280px; margin: 0 auto; padding: 0 12px 24px; overflow-wrap: anywhere;
  background: var(--page); color: var(--ink); font: 13px/1.4 system-ui, sans-serif;
}
h1, h2, h3, h4, p, pre, ul { margin: 0; padding: 0; }
h1, h2 { font-size: 16px; }
h3 { color: var(--faint); font-size: 11px; letter-spacing: .04em; text-transform: uppercase; }
h4 { font-size: 13px; }
ul { list-style: none; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
summary { cursor: pointer; }
b, h4, th { unicode-bidi: isolate; }
.card { border: 1px solid var(--rule); border-radius: 8px; background: var(--card); }

.reached { --sign: "✓"; --tone: var(--good); --wash: transparent; }
.partly { --sign: "◐"; --tone: var(--preempted); --wash: var(--bad-wash); }
.missed { --sign: "✗"; --tone: var(--bad); --wash: var(--bad-wash); }
#totals h3::before, #never h2::before, summary h4::before, tr[id] th::before, .legend span::before {
  content: var(--sign); margin-right: 6px; color: var(--tone);
}
.bar { display: block; height: 6px; overflow: hidden; border-radius: 3px; background: var(--rule); }
.bar > span { display: block; height: 100%; background: var(--good); }

header {
  position: sticky; top: 0; z-index: 1; display: flex; flex-wrap: wrap; gap: 4px 16px;
  align-items: center; justify-content: space-between; padding: 8px 0; background: var(--page);
}
header p, .legend, .gaps li, summary > span { color: var(--faint); }
nav { display: flex; gap: 16px; }
#totals { display: grid; gap: 8px; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); }
#totals .card { padding: 8px 12px 12px; }
#totals b { font-size: 22px; }

#never { margin-top: 8px; padding: 10px 12px; border-top: 3px solid var(--tone, var(--rule)); }
#never h2 { color: var(--tone); }
.columns { columns: 340px; }
.gaps { padding-top: 8px; break-inside: avoid; }
.gaps h4 a { color: inherit; }
.gaps > :not(h4) { padding-left: 12px; }

#systems, #files { margin-top: 20px; }
.legend span { margin-left: 10px; white-space: nowrap; }
details.card { margin-top: 8px; overflow: clip; }
.card > summary { display: flex; flex-wrap: wrap; gap: 2px 10px; align-items: center; padding: 7px 12px; }
.card > summary::before { content: "▸"; color: var(--faint); }
.card[open] > summary { border-bottom: 1px solid var(--rule); }
.card[open] > summary::before { content: "▾"; }
summary h4 { flex: 1 1 200px; }
summary .bar { width: 90px; }

.tables {
  display: grid; gap: 14px 28px; padding: 10px 12px;
  grid-template-columns: repeat(auto-fill, minmax(min(420px, 100%), 1fr));
}
table { width: 100%; border-collapse: collapse; }
th, td { padding: 3px 6px; border-top: 1px solid var(--rule); }
th { font-weight: 400; text-align: left; }
td { font-variant-numeric: tabular-nums; text-align: right; }
table:not(.observables) td { width: 90px; white-space: nowrap; }
td .bar > span { background: var(--accent); }
tr.missed { background: var(--wash); }
tr.missed td { color: var(--bad); font-weight: 600; }
tr.error > * { border: 0; color: var(--faint); }
tr.error th { padding-left: 24px; }

.block { content-visibility: auto; contain-intrinsic-height: auto calc(var(--rows) * 22px); }
.line {
  display: grid; grid-template-columns: 76px minmax(0, 3fr) minmax(0, 2fr); min-height: 22px;
  background: var(--wash, none); line-height: 22px;
}
.line:not(.reached, .partly, .missed) { --sign: ""; --wash: none; }
.line:hover { background: var(--stripe); }
.line i { color: var(--faint); font: 11px/22px var(--mono); text-align: right; user-select: none; }
.line i::after { display: inline-block; width: 24px; content: var(--sign); color: var(--tone); text-align: center; }
.line code, .fold pre { font: 12px/22px var(--mono); white-space: pre-wrap; tab-size: 4; }
.line mark { background: none; color: var(--bad); font-weight: 700; text-decoration: underline wavy; }
.line ul { display: flex; flex-wrap: wrap; gap: 2px 4px; align-content: start; padding: 2px 8px; }
.line li {
  padding: 0 6px; border: 1px solid var(--rule); border-radius: 5px; background: var(--card);
  color: var(--faint); font-size: 11px; line-height: 16px;
}
.line li.missed { border: 1px dashed var(--bad); color: var(--bad); scroll-margin-top: 25vh; }
.fold { padding-left: 76px; background: var(--stripe); }
.fold summary { color: var(--faint); line-height: 22px; }
tr:target, li:target { outline: 2px solid var(--accent); }
.line:has(:target) { background: var(--match); }

@media (max-width: 800px) {
  html { scroll-padding-top: 8px; }
  header { position: static; }
  .line { grid-template-columns: 56px minmax(0, 1fr); }
  .line ul { grid-column: 2; }
  .fold { padding-left: 56px; }
  td .bar { width: 40px; }
  table:not(.observables) td { width: 0; }
}
)css";

}  // namespace heddle::detail
