#pragma once

#include <cstdint>
#include <string>

#include "interpreter/scenario_run.hpp"

namespace heddle::detail {

/// One go at an `explore`: lets the search pick each call and each pause.
class Explorer {
 public:
  /// `place` is the point of the step.
  Explorer(ScenarioRun& scenario, const ActorState& actor, const Explore& step, std::size_t place,
           std::int64_t calls);

  /// False if none was left. Throws `Cancelled`.
  bool take_next_step();

 private:
  void call(const OperationSpec& operation);
  void pause();
  /// Gives the step's index in the journal.
  std::size_t write_down(std::string text);

  ScenarioRun& scenario_;
  Execution& run_;
  const Explore& step_;
  ExploredStep entry_;
  std::int64_t calls_left_;
  int pauses_in_a_row_ = 0;
};

}  // namespace heddle::detail
