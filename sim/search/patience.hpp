#pragma once

#include <optional>
#include <set>
#include <string>

#include "runner/runner.hpp"

namespace heddle::detail {

/// Tells a real failure from one that heddle's own haste has caused.
///
/// Time passes quickly for threads that stay busy, or a test that loads a server for ten seconds
/// would take hours. So a timeout can beat long but finite work, which no real machine would show.
/// The sign of that is a failure in every run, which goes away at a real machine's pace.
class Patience {
 public:
  /// Whether haste may be the cause of this outcome.
  [[nodiscard]] bool doubts(const Outcome& outcome) const;

  /// If haste is the cause, gives a run that passes at a real machine's pace, and leaves the runner
  /// at that pace. `failure` must not be the runner's own.
  std::optional<Outcome> try_to_excuse(Runner& runner, const Outcome& failure);

 private:
  std::set<std::string> confirmed_;  ///< The properties whose failure has proved real.
};

}  // namespace heddle::detail
