#include "render/annotations.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "format/json_text.hpp"
#include "render/words.hpp"

namespace heddle::detail {

std::string json_line(std::string_view text) { return json_string(printable(text)); }

std::vector<std::string> lane_names(std::vector<std::string> names) {
  for (std::string& name : names) name = printable(name);
  const std::set<std::string> given(names.begin(), names.end());
  std::map<std::string, std::size_t> uses;
  for (std::string& name : names) {
    std::size_t& count = uses[name];
    if (++count == 1) continue;
    const auto numbered = [&] { return name + " (" + std::to_string(count) + ')'; };
    while (given.contains(numbered())) ++count;
    name = numbered();
  }
  return names;
}

std::vector<std::string> lane_names(const std::vector<TaskLabel>& tasks) {
  std::vector<std::string> names;
  for (const TaskLabel& task : tasks) names.push_back(task.name);
  return lane_names(std::move(names));
}

Annotations::Annotations(const Trace& trace) : trace_(trace) {
  for (const Choice& choice : trace.choices) {
    if (choice.kind == ChoiceKind::step) preempts_.push_back(choice.how == Switch::preempted);
  }
  add_scenario_file(trace.origin.file, trace.origin.text);
  for (const auto& [path, text] : trace.origin.included) add_scenario_file(path, text);
}

void Annotations::add_scenario_file(const std::filesystem::path& path, std::string_view text) {
  std::vector<std::string_view>& lines = scenario_lines_[path.filename().string()];
  for (std::size_t index = 0; !text.empty(); ++index) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (index == lines.size()) lines.push_back(trimmed(line));
    // Files of one name, in different folders, cannot be told apart by a location.
    if (lines[index] != trimmed(line)) lines[index] = {};
  }
}

bool Annotations::preempted_after(const TraceEvent& event) const {
  return event.is_step && event.step < preempts_.size() && preempts_[event.step];
}

std::string_view Annotations::source(const std::string& location) const {
  if (const auto found = trace_.sources.find(location); found != trace_.sources.end())
    return found->second;
  const std::size_t colon = location.rfind(':');
  const auto file = scenario_lines_.find(location.substr(0, colon));
  if (colon == std::string::npos || file == scenario_lines_.end()) return {};
  std::size_t line = 0;
  std::from_chars(location.data() + colon + 1, location.data() + location.size(), line);
  return line - 1 < file->second.size() ? file->second[line - 1] : std::string_view{};
}

}  // namespace heddle::detail
