#pragma once

#include <deque>
#include <vector>

#include "kernel/execution.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// Draws the arguments and the pauses of `explore`, for all the actors of one run. Bugs lie where
/// values meet, so it favours few and small ones, those that the run has seen, and the system's
/// settings with their neighbours.
class ValueDrawer {
 public:
  ValueDrawer(Execution& run, const Scenario& scenario);

  Value draw(const Type& type);
  /// How long to let pass. It often ends a setting's length after an earlier call.
  Nanos draw_pause();

  void note_call(const std::vector<Value>& arguments);
  void note_result(const Value& result) { remember(result, results_); }

 private:
  using Values = std::vector<Value>;
  /// The latest first.
  using Memory = std::deque<Value>;
  enum class Source : std::uint8_t { simple, argument, result, setting, neighbour, rare };

  static void remember(const Value& value, Memory& memory);
  Value draw_present(const Type& type);
  Value draw_parts(const Type& type);
  [[nodiscard]] Values candidates(Source source, Value::Kind kind, const Type& type) const;
  [[nodiscard]] Values near_settings(Value::Kind kind, Nanos unit) const;
  [[nodiscard]] Values near_earlier_values(Value::Kind kind) const;

  Execution& run_;
  Nanos start_;
  Memory settings_;
  Memory arguments_;
  Memory results_;
  std::deque<Nanos> call_times_;  ///< The latest first.
};

}  // namespace heddle::detail
