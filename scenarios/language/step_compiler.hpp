#pragma once

#include <vector>

#include "language/call_compiler.hpp"
#include "language/definitions.hpp"

namespace heddle::detail {

/// Compiles the steps of a scenario for one system.
class StepCompiler {
 public:
  /// `define` is the value of that key, or null.
  StepCompiler(const SystemSpec& system, const Node* define, ConstantReader& constants,
               NameChecker& names, Diagnostics& diagnostics);

  /// Compiles the steps of an actor, a `setup` or a `teardown`. Null stands for no steps.
  Steps read_task_steps(const Node* list);
  /// Compiles the `steps` and `finally` of an actor that is written as a map.
  Try read_actor_body(const Fields& fields, const Node& map);
  /// Looks for mistakes in the definitions of `file` that no step uses, and warns of each.
  void check_unused_definitions(const Source& file);

  CallCompiler& calls() { return calls_; }
  [[nodiscard]] const std::vector<Point>& points() const { return points_.points(); }

 private:
  Attempt read_attempt(const Node& list);
  Steps read_steps(const Node* list);
  Steps required_steps(const Fields& fields, const Node& map);
  Branch read_branch(const Node& steps, std::string label);
  Step read_step(const Node& node);
  void report_unknown_step(const Node& word);
  Step::Action read_common_step(const ParameterSpec& step, const Node& value);
  Step::Action read_step_with_argument(const ParameterSpec& step, const Node& value);
  Step::Action read_repeat(const Node& value);
  Step::Action read_one_of(const Node& value);
  Step::Action read_timed_check(const std::string& word, const Node& value);
  Step::Action read_if(const Node& value);
  Step::Action read_do(const Node& value);
  std::vector<Binding> read_bindings(const Node& map);

  const SystemSpec& system_;
  ConstantReader& constants_;
  NameChecker& names_;
  Diagnostics& diagnostics_;
  PointTable points_;
  Definitions definitions_{diagnostics_};
  ExpressionCompiler expressions_{constants_, names_, diagnostics_};
  CallCompiler calls_{system_, constants_, expressions_, names_, points_, diagnostics_};
};

}  // namespace heddle::detail
