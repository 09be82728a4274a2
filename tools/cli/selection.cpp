#include "cli/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "check/saved_traces.hpp"
#include "format/json_text.hpp"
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
  const auto is_known = [&](const std::string& tag) {
    return std::ranges::find(known, folded(tag), folded) != known.end();
  };
  for (const std::string& given : filters.tags) {
    if (is_known(given)) continue;
    for (const std::string& tag :
         given.find(',') == std::string::npos ? std::vector{given} : comma_separated(given)) {
      if (!is_known(tag))
        results.add_error(
            fmt::format("no scenario has the tag \"{}\"{}", tag, suggestion(tag, known)));
    }
  }
}

/// `--tag "a, b"` is two tags, as it is in a file.
std::vector<std::string> split_tags(const std::vector<std::string>& given) {
  std::vector<std::string> tags;
  for (const std::string& text : given) {
    // A tag that a file quotes in a list may hold a comma.
    tags.push_back(text);
    if (text.find(',') != std::string::npos)
      std::ranges::move(comma_separated(text), std::back_inserter(tags));
  }
  return tags;
}

/// A trace whose file is still there but was not named, or whose scenario a filter has left out, is
/// explained by the command line.
void check_regressions(const std::string& folder, const std::set<std::filesystem::path>& files,
                       const std::set<std::string>& names, Results& results) {
  if (folder.empty()) return;
  const auto accounted_for = [&](const Origin& saved) {
    if (names.contains(valid_utf8(saved.name))) return true;
    std::error_code error;
    return std::filesystem::exists(saved.file, error) &&
           std::ranges::none_of(files, [&](const auto& file) {
             return std::filesystem::equivalent(file, saved.file, error);
           });
  };
  results.add_warnings(unmatched_trace_warnings(folder, "scenario", accounted_for));
}

}  // namespace

std::vector<Selected> select_scenarios(const Arguments& arguments, Results& results,
                                       Purpose purpose) {
  const Overrides overrides = merge_overrides({}, arguments.with);
  std::vector<std::filesystem::path> paths;
  for (const std::string& path : arguments.paths) {
    attempt(results,
            [&] { std::ranges::move(find_scenario_files(path), std::back_inserter(paths)); });
  }
  std::vector<Selected> selected;
  const Filters filters{split_tags(arguments.filters.tags),
                        split_tags(arguments.filters.skipped_tags), arguments.filters.names};
  std::set<std::string> names;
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
        names.insert(valid_utf8(title.name));
        if (passes(filters, title)) selected.push_back({file, index});
      }
    });
  }
  if (!results.has_errors()) check_tags(arguments.filters, tags, results);
  if (results.has_errors()) return selected;
  if (selected.empty() && !names.empty()) {
    results.add_error("nothing to run: --tag, --skip-tag and --name leave no scenario");
  } else if (selected.empty() && purpose == Purpose::run) {
    results.add_error("nothing to run: each file says \"part: true\", and is only for including");
  } else if (purpose == Purpose::run) {
    check_regressions(resolve_options({}, arguments.search).regressions, seen, names, results);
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
