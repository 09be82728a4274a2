// What both graphical renderings look up about a step.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "format/trace.hpp"

namespace heddle::detail {

/// `text` as a JSON string, with its control characters made visible.
std::string json_line(std::string_view text);

/// As a trace writes the event's role: "send", "lost_write", or "" if it has none.
inline std::string_view role_text(const TraceEvent& event) {
  return event_role_names[static_cast<std::size_t>(event.role)];
}

/// The names of a run's tasks, fit to print and all different: a second "worker" is "worker (2)".
std::vector<std::string> lane_names(std::vector<std::string> names);
std::vector<std::string> lane_names(const std::vector<TaskLabel>& tasks);

/// Looks up preemptions and source lines in a trace, which must outlive it.
class Annotations {
 public:
  explicit Annotations(const Trace& trace);

  /// Whether the failing run's task could have gone on after this step, and another went instead.
  [[nodiscard]] bool preempted_after(const TraceEvent& event) const;

  /// The text at "queue.cpp:55" or "order.yaml:5". Empty if the trace does not hold it.
  [[nodiscard]] std::string_view source(const std::string& location) const;

 private:
  void add_scenario_file(const std::filesystem::path& path, std::string_view text);

  const Trace& trace_;
  std::vector<bool> preempts_;  ///< Whether each step, from 0, preempted the task before it.
  /// Of the scenario and of each file that it includes, by the name that locations use.
  std::map<std::string, std::vector<std::string_view>> scenario_lines_;
};

}  // namespace heddle::detail
