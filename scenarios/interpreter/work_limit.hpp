#pragma once

#include <algorithm>
#include <cmath>
#include <heddle/value.hpp>

#include "kernel/execution.hpp"
#include "kernel/failure.hpp"

namespace heddle::detail {

/// A large number that `explore` has drawn may ask a correct system for more work than a run has
/// steps. Such a run is discarded when it grows long. One with only small numbers still fails at
/// the step limit, so a call that never ends is found.
class WorkLimit final : StepObserver {
 public:
  explicit WorkLimit(Execution& run) : run_(run) {}
  WorkLimit(const WorkLimit&) = delete;
  WorkLimit& operator=(const WorkLimit&) = delete;
  ~WorkLimit() { run_.observers.remove(*this); }

  void note_argument(const Value& value) {
    if (armed_ || !is_large(value)) return;
    armed_ = true;
    run_.observers.add(*this, Interest::checkpoints);
  }

 private:
  static bool is_large(const Value& value) {
    constexpr double most_items = 20;
    constexpr double longest_span = 60e9;
    return (value.kind() != Value::Kind::time &&
            std::abs(value.real()) >
                (value.kind() == Value::Kind::duration ? longest_span : most_items)) ||
           std::ranges::any_of(value.list(), is_large) ||
           std::ranges::any_of(value.map(), is_large, &Value::Map::value_type::second);
  }

  void on_checkpoint() override {
    constexpr std::uint64_t share = 8;
    if (run_.steps() >= run_.rules.max_steps / share) end_without_failure(run_, Ending::discarded);
  }

  Execution& run_;
  bool armed_ = false;
};

}  // namespace heddle::detail
