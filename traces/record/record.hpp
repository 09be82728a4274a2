#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "format/trace.hpp"
#include "record/symbolizer.hpp"
#include "runner/runner.hpp"

namespace heddle::detail {

/// How the message begins when a whole program has failed by its exit status.
inline constexpr std::string_view exited_with_status = "the program exited with status";

struct Recording {
  Ending ending = Ending::passed;
  std::optional<Divergence> divergence;
  std::string inconclusive;  ///< What the program did that heddle cannot control.
  std::uint64_t steps = 0;
  std::uint64_t digest = 0;
  /// The run's rules, tasks, choices and events, and its failure if it has one.
  Trace trace;
  std::vector<ExploredStep> explored{};
};

/// Replays `choices` with the journal on, and puts names and source lines to what happens.
Recording record(Runner& runner, std::span<const Choice> choices, std::span<const TaskLabel> tasks,
                 Symbolizer& symbolizer);

/// What can be said of a failure without a journal, for a run that is too long to have one.
Trace record_in_brief(Runner& runner, const Outcome& failure);

/// Those of this process, without the program's name.
std::vector<std::string> own_arguments();

/// The working folder that this process was started in; "" if it is not known.
std::string starting_folder();

/// Fills in which program is running, and how it was started.
void identify_program(Origin& origin);

}  // namespace heddle::detail
