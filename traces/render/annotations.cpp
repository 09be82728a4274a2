#include "render/annotations.hpp"

#include <algorithm>
#include <charconv>

#include "render/words.hpp"

#include "format/json_text.hpp"

namespace heddle::detail {

std::string json_line(std::string_view text) { return json_string(printable(text)); }

Annotations::Annotations(const Trace& trace)
    : trace_(trace),
      scenario_prefix_(std::filesystem::path(trace.origin.file).filename().string() + ':') {
  for (const Choice& choice : trace.choices) {
    if (choice.kind == ChoiceKind::step) preempts_.push_back(choice.how == Switch::preempted);
  }
  for (std::string_view rest = trace.origin.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    scenario_lines_.push_back(trimmed(line));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
}

bool Annotations::preempted_after(const TraceEvent& event) const {
  return event.is_step && event.step < preempts_.size() && preempts_[event.step];
}

std::string_view Annotations::source(const std::string& location) const {
  if (const auto found = trace_.sources.find(location); found != trace_.sources.end())
    return found->second;
  if (!location.starts_with(scenario_prefix_)) return {};
  std::size_t line = 0;
  std::from_chars(location.data() + scenario_prefix_.size(), location.data() + location.size(),
                  line);
  return line - 1 < scenario_lines_.size() ? scenario_lines_[line - 1] : std::string_view{};
}

}  // namespace heddle::detail
