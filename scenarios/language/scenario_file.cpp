#include "language/scenario_file.hpp"

#include <fmt/format.h>

#include "format/input_error.hpp"
#include "language/compile_scenario.hpp"
#include "language/fields.hpp"
#include "language/names.hpp"
#include "values/suggest.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t max_values = 2'000'000;  // In all the cases of a file together.

/// Such keys are there only for anchors and editors.
bool is_extension(const Node::Entry& entry) {
  const std::string key = folded(entry.key.text);
  return key.starts_with("x_") || key == "$schema";
}

/// A trace knows an included file by its path from the scenario, so that both can move.
std::string name_in_trace(const std::filesystem::path& included,
                          const std::filesystem::path& scenario) {
  const std::filesystem::path relative = included.lexically_relative(scenario.parent_path());
  return (relative.empty() ? included : relative).lexically_normal();
}

void check_columns(const Case& row, const std::set<std::string>& used, Diagnostics& diagnostics) {
  std::set<std::string_view> seen;
  for (const Node::Entry& cell : row.cells) {
    const std::string& name = cell.key.text;
    if (!used.contains(folded(name))) continue;
    if (is_reserved_name(name)) {
      diagnostics.error(
          cell.key.at,
          fmt::format("${} is the language's own; call this column something else", folded(name)));
    } else if (!seen.insert(name).second) {
      diagnostics.error(cell.key.at, fmt::format("there are two columns called \"{}\"", name));
    }
  }
}

}  // namespace

ScenarioFile::ScenarioFile(Origin origin, const FileReader& read_file, Diagnostics& diagnostics)
    : origin_(std::move(origin)), source_{origin_.file, std::exchange(origin_.text, {})} {
  std::optional<Node> root = read_yaml(source_, diagnostics);
  if (!root) return;
  root_ = std::move(*root);
  const std::size_t errors = diagnostics.errors();
  read_part_mark(diagnostics);
  read_includes(read_file, diagnostics);
  if (diagnostics.errors() != errors) return;
  std::erase_if(root_.entries, is_extension);
  if (is_part_) {
    // Its steps mean something only in a file that includes it.
    const Fields keys(root_, names_of(top_level_keys()), "key", diagnostics);
    return;
  }
  if (const std::optional<Node> cases = take_key(root_, "cases", diagnostics)) {
    if (origin_.row.number != 0) {
      read_recorded_row(*cases, diagnostics);
    } else {
      read_cases(*cases, read_file, diagnostics);
    }
    if (cases_.empty()) return;
  }
  check_cases(diagnostics);
  if (diagnostics.failed()) titles_.clear();
}

void ScenarioFile::read_part_mark(Diagnostics& diagnostics) {
  const std::optional<Node> mark = take_key(root_, "part", diagnostics);
  if (!mark) return;
  const std::optional<bool> is_part = read_boolean(mark->text);
  if (!is_part) diagnostics.error(mark->at, "\"part\" is true or false");
  is_part_ = is_part.value_or(false);
}

void ScenarioFile::read_includes(const FileReader& read_file, Diagnostics& diagnostics) {
  const auto recorded = std::exchange(origin_.included, {});
  const auto read_recorded = [&](const std::string& path) {
    const auto found = recorded.find(name_in_trace(path, origin_.file));
    return found != recorded.end() ? found->second : read_file(path);
  };
  includes_.merge_into(root_, read_recorded, diagnostics);
}

void ScenarioFile::read_cases(const Node& cases, const FileReader& read_file,
                              Diagnostics& diagnostics) {
  if (cases.is_map() || cases.is_blank())
    return diagnostics.error(cases.at, "\"cases\" needs a list of maps, or the name of a CSV file");
  if (cases.is_list()) {
    cases_ = cases_of(cases, diagnostics);
  } else {
    table_.name = path_beside(cases);
    try {
      table_.text = read_file(table_.name);
    } catch (const InputError& error) {
      return diagnostics.error(cases.at, error.what());
    }
    std::set<std::string> wanted = names_used(root_);
    wanted.insert("name");
    const std::optional<Table> table = read_csv(table_, wanted, diagnostics);
    if (!table) return;
    cases_ = cases_of(*table);
  }
  if (cases_.empty()) diagnostics.error(cases.at, "there is nothing to run: the table has no rows");
}

void ScenarioFile::read_recorded_row(const Node& cases, Diagnostics& diagnostics) {
  const TableRow& row = origin_.row;
  if (cases.is_list()) {
    if (row.number > cases.items.size())
      return diagnostics.error(cases.at, fmt::format("there is no case {}", row.number));
    const Node& item = cases.items[row.number - 1];
    cases_.push_back({item.at, item.entries});
    return;
  }
  table_.name = cases.text;
  const Position at{&table_, row.line, 1};
  Table table{row.separator, {}, {{}}};
  for (const auto& [column, text] : row.cells) {
    table.header.push_back({column, at});
    table.rows[0].push_back({text, at});
  }
  cases_ = row.cells.empty() ? std::vector<Case>{{at, {}}} : cases_of(table);
}

void ScenarioFile::check_cases(Diagnostics& diagnostics) {
  const auto refuse = [&] {
    diagnostics.error({&source_, 0, 0},
                      fmt::format("with every case filled in, the file is over the limit of {} "
                                  "values and actors; split the table",
                                  max_values));
  };
  const std::size_t count = std::max<std::size_t>(cases_.size(), 1);
  if (count * weight_of(root_) > max_values) return refuse();
  std::size_t budget = max_values - count * weight_of(root_);
  const std::set<std::string> used = names_used(root_);
  std::set<std::string> names;
  for (std::size_t index = 0; index < count && !diagnostics.is_full(); ++index) {
    if (!cases_.empty()) check_columns(cases_[index], used, diagnostics);
    std::optional<Scenario> scenario = compile(index, budget, diagnostics);
    if (!scenario) return refuse();
    std::size_t actors = 0;
    for (const Actor& actor : scenario->actors) actors += actor.instances.size();
    // The limit is known to be passed long before that many actors have been named.
    if (actors > budget || (index == 0 && actors * count > max_values)) return refuse();
    budget -= actors;
    std::string& name = scenario->origin.name;
    if (!names.insert(name).second) name += fmt::format(" (case {})", index + 1);
    titles_.push_back({std::move(name), std::move(scenario->tags)});
  }
}

std::optional<Scenario> ScenarioFile::compile(std::size_t index, std::size_t& budget,
                                              Diagnostics& diagnostics) const {
  if (cases_.empty()) return compile_document(root_, origin_, nullptr, diagnostics);
  const Case& row = cases_[index];
  const std::optional<Node> filled = fill_in(root_, row, budget, diagnostics);
  if (!filled) return std::nullopt;
  Scenario scenario = compile_document(*filled, origin_, &row, diagnostics);
  const std::string name = name_of(row);
  scenario.origin.name += ": " + (name.empty() ? fmt::format("case {}", index + 1) : name);
  return scenario;
}

Scenario ScenarioFile::scenario(std::size_t index) const {
  Diagnostics known;
  std::size_t budget = max_values;
  Scenario scenario = compile(index, budget, known).value();
  Origin& origin = scenario.origin;
  origin.text = source_.text;
  for (const Source& source : includes_.sources())
    origin.included.emplace(name_in_trace(source.name, origin.file), source.text);
  origin.name = origin_.row.number != 0 ? origin_.name : titles_[index].name;
  if (cases_.empty() || origin_.row.number != 0) return scenario;
  origin.row = {.number = index + 1, .line = cases_[index].at.line};
  for (const Node::Entry& cell : cases_[index].cells) {
    if (cell.value.separator == '\0') continue;
    origin.row.separator = cell.value.separator;
    origin.row.cells.emplace_back(cell.key.text, cell.value.text);
  }
  return scenario;
}

Node ScenarioFile::document(std::size_t index) const {
  Diagnostics known;
  std::size_t budget = max_values;
  return cases_.empty() ? root_ : fill_in(root_, cases_[index], budget, known).value();
}

std::string no_file(const std::string& path) {
  throw InputError(fmt::format("{}: its text is missing from the trace", path));
}

std::optional<Scenario> compile_scenario(const Origin& origin, Diagnostics& diagnostics) {
  const ScenarioFile file(origin, no_file, diagnostics);
  return file.titles().empty() ? std::nullopt : std::optional(file.scenario(0));
}

}  // namespace heddle::detail
