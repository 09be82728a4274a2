#pragma once

#include <vector>

#include "language/fields.hpp"
#include "language/pattern_compiler.hpp"

namespace heddle::detail {

/// Compiles the steps and expectations of a scenario for one system.
class StepCompiler {
 public:
  StepCompiler(const SystemSpec& system, ConstantReader& constants, NameChecker& names,
               Diagnostics& diagnostics)
      : system_(system), constants_(constants), names_(names), diagnostics_(diagnostics) {}

  /// Compiles an actor that is written as a list of steps.
  Try read_actor_body(const Node& list);
  /// Compiles the `steps` and `finally` of an actor that is written as a map.
  Try read_actor_body(const Fields& fields, const Node& map);
  /// Compiles the map under an `expect`.
  std::vector<Expectation> read_expectations(const Node& map);

  /// Whether any `expect` so far has named the observable `failures`.
  [[nodiscard]] bool expects_failures() const { return expects_failures_; }

 private:
  Steps read_steps(const Node* list);
  Steps required_steps(const Fields& fields, const Node& map);
  Step read_step(const Node& node);
  Step::Action read_common_step(const ParameterSpec& step, const Node& value);
  Step::Action read_invocation(const OperationSpec& operation, const Node& value);
  Step::Action read_repeat(const Node& value);
  Step::Action read_one_of(const Node& value);

  const SystemSpec& system_;
  ConstantReader& constants_;
  NameChecker& names_;
  Diagnostics& diagnostics_;
  ExpressionCompiler expressions_{constants_, names_, diagnostics_};
  PatternCompiler patterns_{constants_, expressions_, diagnostics_};
  bool expects_failures_ = false;
};

}  // namespace heddle::detail
