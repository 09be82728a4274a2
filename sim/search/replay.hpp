#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "search/runner.hpp"

namespace heddle::detail {

/// The first place at which a run did not fit its recorded choices.
struct Divergence {
  std::uint64_t step = 0;
  std::string recorded;  ///< "a does lock on object 3"
  std::string found;     ///< "a is about to load object 4"
};

struct Replay {
  const Outcome& outcome;
  std::optional<Divergence> divergence;
};

/// Runs the program with exactly these choices, and with the dullest ones when they run out.
/// `tasks` names the tasks of the recorded run, where known.
Replay replay_choices(Runner& runner, std::span<const Choice> choices,
                      std::span<const TaskLabel> tasks, Journal* journal = nullptr);

}  // namespace heddle::detail
