// The coverage page. It has no script: it is links, and `details` that open and close.
#include <fmt/format.h>

#include <algorithm>

#include "coverage/render.hpp"
#include "coverage/render_listing.hpp"
#include "coverage/render_markup.hpp"
#include "coverage/render_style.hpp"
#include "coverage/render_totals.hpp"
#include "render/page/theme.hpp"
#include "render/words.hpp"

namespace heddle::detail {
namespace {

/// Of what one system or file never reached, so many are listed at once, and so many at all.
constexpr std::size_t gaps_in_view = 12;
constexpr std::size_t gaps_listed = 500;
/// With more files than this, those that were reached in full start closed.
constexpr std::size_t files_left_open = 5;

/// A system or a file.
struct PageSection {
  PageSection(std::string its_id, std::string_view its_name, std::vector<CoverageItem> its_items)
      : id(std::move(its_id)),
        name(html_text(its_name)),
        items(std::move(its_items)),
        missed(static_cast<std::size_t>(std::ranges::count(items, 0U, &CoverageItem::runs))) {}

  std::string id;  ///< That of its item N is "`id`-N".
  std::string name;
  std::vector<CoverageItem> items;
  std::size_t missed;
};

std::string bar_html(std::uint64_t part, std::uint64_t whole) {
  // Rounded down, so that only all of it fills the bar.
  return fmt::format(R"(<span class="bar"><span style="width:{}%"></span></span>)",
                     whole == 0 ? 0 : std::min(part, whole) * 100 / whole);
}

std::string totals_html(const CoverageSummary& summary) {
  std::string html = R"(<section id="totals" aria-label="Totals">)";
  for (const CoverageTotal& it : coverage_totals(summary)) {
    if (it.total == 0) continue;
    html += fmt::format(R"(<div class="card {}"><h3>{}</h3><p><b>{}</b> of {}</p>{}</div>)",
                        it.reached == it.total ? "reached" : "missed", it.plural,
                        grouped_digits(it.reached), grouped_digits(it.total),
                        bar_html(it.reached, it.total));
  }
  return html + "</section>\n";
}

std::string_view gap_verb(std::string_view kind) {
  if (kind == "operation") return "never called";
  if (kind == "fault") return "never struck";
  if (kind == "situation") return "never met";
  return kind == "branch" ? "never taken" : "never ran";
}

std::string gaps_of_section(const PageSection& section) {
  std::string html = fmt::format(R"(<div class="gaps"><h4><a href="#{}">{}</a></h4><ul>)",
                                 section.id, section.name);
  std::size_t listed = 0;
  for (std::size_t index = 0; index < section.items.size() && listed < gaps_listed; ++index) {
    const CoverageItem& item = section.items[index];
    if (item.runs != 0) continue;
    if (listed++ == gaps_in_view) {
      html += fmt::format("</ul><details><summary>{} more</summary><ul>",
                          grouped_digits(section.missed - gaps_in_view));
    }
    html += fmt::format(R"(<li><a href="#{}-{}">{}{} <b>{}</b></a> {}</li>)", section.id, index,
                        item.point != nullptr ? fmt::format("line {}: ", item.point->line) : "",
                        item.kind, html_text(item.name), gap_verb(item.kind));
  }
  html += "</ul>";
  if (listed < section.missed) {
    html += fmt::format(R"(<p>The other {} are marked <a href="#{}">below</a>.</p>)",
                        grouped_digits(section.missed - listed), section.id);
  }
  return html + (listed > gaps_in_view ? "</details></div>\n" : "</div>\n");
}

std::string gaps_html(const std::vector<PageSection>& sections) {
  std::string lists;
  std::size_t missed = 0;
  for (const PageSection& section : sections) {
    missed += section.missed;
    if (section.missed != 0) lists += gaps_of_section(section);
  }
  if (sections.empty())
    return R"(<section id="never" class="card"><h2>Nothing was run</h2></section>)";
  if (missed == 0)
    return R"(<section id="never" class="card reached"><h2>Everything was reached</h2></section>)";
  return fmt::format(R"(<section id="never" class="card missed"><h2>Never reached: {}</h2>)"
                     R"(<div class="columns">{}</div></section>)",
                     grouped_digits(missed), lists);
}

/// The start of a section's card, up to its content.
std::string card_opening(const PageSection& section, const std::string& remark, bool open) {
  const std::size_t reached = section.items.size() - section.missed;
  return fmt::format(
      R"(<details id="{}" class="card {}"{}><summary><h4>{}</h4><span>{}{} of {} reached</span>{})"
      "</summary>\n",
      section.id, section.missed == 0 ? "reached" : "missed", open ? " open" : "", section.name,
      remark, grouped_digits(reached), grouped_digits(section.items.size()),
      bar_html(reached, section.items.size()));
}

std::string table_html(std::string_view title, const std::string& rows) {
  if (rows.empty()) return "";
  return fmt::format("<div><h3>{}</h3><table class=\"{}\">{}</table></div>\n", title, title, rows);
}

std::string range_html(const ObservableCoverage& observable) {
  if (!observable.range) return "never had a value";
  const std::string least = html_text(observable.range->least.text());
  const std::string most = html_text(observable.range->most.text());
  return (observable.by_length ? "length " : "") +
         (least == most ? fmt::format("always <b>{}</b>", least)
                        : fmt::format("<b>{}</b> to <b>{}</b>", least, most));
}

std::string system_html(const SystemCoverage& system, const PageSection& section) {
  const auto cells = [&](const std::string& name, std::uint64_t runs) {
    return fmt::format("<th>{}</th><td>{}</td><td>{}</td></tr>", html_text(name),
                       runs_or_never(runs), bar_html(runs, system.runs));
  };
  std::size_t index = 0;  // Among the section's items, which come in the same order.
  const auto row = [&](const std::string& name, std::uint64_t runs) {
    return fmt::format(R"(<tr id="{}-{}" class="{}">{})", section.id, index++,
                       runs == 0 ? "missed" : "reached", cells(name, runs));
  };
  std::string operations;
  for (const OperationCoverage& operation : system.operations) {
    operations += row(operation.name, operation.runs);
    for (const NamedCount& error : operation.errors)
      operations += R"(<tr class="error">)" + cells("threw: " + error.name, error.runs);
  }
  std::string faults;
  for (const NamedCount& it : system.faults) faults += row(it.name, it.runs);
  std::string situations;
  for (const NamedCount& it : system.situations) situations += row(it.name, it.runs);
  std::string observables;
  for (const ObservableCoverage& it : system.observables)
    observables +=
        fmt::format("<tr><th>{}</th><td>{}</td></tr>", html_text(it.name), range_html(it));
  const std::string runs = system.runs == 0 ? "no runs" : runs_or_never(system.runs);
  return fmt::format("{}<div class=\"tables\">{}{}{}{}</div></details>\n",
                     card_opening(section, runs + ", ", true), table_html("operations", operations),
                     table_html("faults", faults), table_html("situations", situations),
                     table_html("observables", observables));
}

}  // namespace

std::string coverage_html(const CoverageSummary& summary) {
  std::vector<PageSection> sections;
  std::string systems;
  std::uint64_t runs = 0;
  for (const SystemCoverage& system : summary.systems) {
    sections.emplace_back(fmt::format("s{}", sections.size()), system.name, coverage_items(system));
    systems += system_html(system, sections.back());
    runs += system.runs;
  }
  std::string files;
  std::string files_reached;
  for (const FileCoverage& file : summary.files) {
    const PageSection& section =
        sections.emplace_back(fmt::format("f{}", sections.size()), file.path, coverage_items(file));
    // A file that a link leads into is open, as not every browser would open it.
    const bool open = section.missed != 0 || summary.files.size() <= files_left_open;
    (section.missed != 0 ? files : files_reached) +=
        card_opening(section, "", open) + listing_html(file, section.id) + "</details>\n";
  }
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>heddle coverage</title>
<style>{}{}</style>
</head>
<body>
<header>
<div><h1>What the scenarios reached</h1><p>{}, {}, {}. Each count is of the runs that got there.</p></div>
<nav><a href="#never">Never reached</a><a href="#systems">Systems</a><a href="#files">Files</a></nav>
</header>
{}{}
<section id="systems"><h2>Systems</h2>
{}</section>
<section id="files"><h2>Files</h2>
<p class="legend">On a line: <span class="reached">all was reached</span>
<span class="partly">some was</span> <span class="missed">none was</span></p>
{}{}</section>
</body>
</html>
)",
                     page_theme, coverage_style, counted(summary.systems.size(), "system"),
                     counted(summary.files.size(), "file"),
                     runs == 0 ? "no runs" : runs_or_never(runs), totals_html(summary),
                     gaps_html(sections), systems, files, files_reached);
}

}  // namespace heddle::detail
