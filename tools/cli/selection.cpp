#include "cli/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "reader/scenario_files.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

bool passes(const Filters& filters, const ScenarioFile::Title& title) {
  const auto is_tagged = [&](const std::string& tag) {
    return std::ranges::find(title.tags, folded(tag), folded) != title.tags.end();
  };
  const auto is_named = [&](const std::string& part) {
    return folded(title.name).find(folded(part)) != std::string::npos;
  };
  return (filters.tags.empty() || std::ranges::any_of(filters.tags, is_tagged)) &&
         std::ranges::none_of(filters.skipped_tags, is_tagged) &&
         (filters.names.empty() || std::ranges::any_of(filters.names, is_named));
}

/// A misspelt tag would quietly leave scenarios out.
void check_tags(const Filters& filters, const std::set<std::string>& tags, Results& results) {
  const std::vector<std::string> known(tags.begin(), tags.end());
  for (const std::string& tag : filters.tags) {
    if (std::ranges::find(known, folded(tag), folded) != known.end()) continue;
    results.add_error(fmt::format("no scenario has the tag \"{}\"{}", tag, suggestion(tag, known)));
  }
}

}  // namespace

std::vector<Selected> select_scenarios(const Arguments& arguments, Results& results) {
  const Overrides overrides = merge_overrides({}, arguments.with);
  std::vector<std::filesystem::path> paths;
  for (const std::string& path : arguments.paths) {
    attempt(results,
            [&] { std::ranges::move(find_scenario_files(path), std::back_inserter(paths)); });
  }
  std::vector<Selected> selected;
  std::set<std::string> tags;
  std::set<std::filesystem::path> seen;
  for (const std::filesystem::path& path : paths) {
    if (!seen.insert(path.lexically_normal()).second) continue;
    attempt(results, [&] {
      Diagnostics diagnostics;
      const auto file =
          std::make_shared<const ScenarioFile>(Origin{.kind = "scenario",
                                                      .name = "",
                                                      .file = path,
                                                      .text = read_scenario_file(path),
                                                      .with = overrides},
                                               read_scenario_file, diagnostics);
      results.diagnose(diagnostics.render(), diagnostics.failed());
      for (std::size_t index = 0; index < file->titles().size(); ++index) {
        const ScenarioFile::Title& title = file->titles()[index];
        tags.insert(title.tags.begin(), title.tags.end());
        if (passes(arguments.filters, title)) selected.push_back({file, index});
      }
    });
  }
  if (!results.has_errors()) check_tags(arguments.filters, tags, results);
  if (selected.empty() && !results.has_errors()) {
    results.add_error("nothing to run: --tag, --skip-tag and --name leave no scenario");
  }
  return selected;
}

std::optional<Scenario> load_scenario(const Origin& origin, Results& results) {
  Diagnostics diagnostics;
  std::optional<Scenario> scenario = compile_scenario(origin, diagnostics);
  results.diagnose(diagnostics.render(), !scenario);
  return scenario;
}

}  // namespace heddle::detail
