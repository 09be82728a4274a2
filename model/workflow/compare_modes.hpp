#pragma once

#include <algorithm>
#include <heddle/require.hpp>
#include <string>
#include <vector>

#include "workflow/checked_workflow.hpp"

namespace heddle::model::workflow {

/// The status and the multiset of outputs, as text that can be compared.
inline std::string summary_of(const Outcome& outcome) {
  Value::List outputs = outcome.outputs();
  std::ranges::sort(outputs, {}, &Value::text);
  return fmt::format("{} with {}", name_of(outcome.status), Value(std::move(outputs)).text());
}

inline Outcome stream_to_halt(CheckedRun& run) {
  Outcome outcome;
  while (outcome.status == Status::running) {
    outcome.events.push_back(run.next().value());
    outcome.status = outcome.events.back().status;
  }
  return outcome;
}

/// Runs a fresh copy of the graph to its first halt in each mode, streaming and collected, and
/// requires `modes_agree`. Returns the first of the six outcomes.
inline Outcome compare_modes(Graph graph, Config config, const Value& input) {
  // Each copy has one run, so this changes nothing but lets `concurrent` take any graph.
  for (Executor& executor : graph.executors) executor.sharing = Sharing::per_run;
  std::optional<Outcome> first;
  for (const Mode mode : modes) {
    for (const bool streaming : {false, true}) {
      config.mode = mode;
      CheckedWorkflow workflow(graph, config);
      const Outcome outcome =
          streaming ? stream_to_halt(workflow.start(input)) : workflow.run(input);
      if (!first) first = outcome;
      const std::string expected = summary_of(*first);
      const std::string summary = summary_of(outcome);
      require(summary == expected, "modes_agree", "{}, collected, is {}, but {}, {}, is {}",
              name_of(modes.front()), expected, name_of(mode),
              streaming ? "streaming" : "collected", summary);
    }
  }
  return *first;
}

}  // namespace heddle::model::workflow
