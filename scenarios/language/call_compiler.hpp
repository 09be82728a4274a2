#pragma once

#include "language/fields.hpp"
#include "language/pattern_compiler.hpp"
#include "language/point_table.hpp"

namespace heddle::detail {

/// Where a step or an observable is written, for a trace.
Site site_of(const Node& word);

/// Compiles what a scenario asks of its system: calls of operations, and looks at observables.
class CallCompiler {
 public:
  CallCompiler(const SystemSpec& system, ConstantReader& constants, ExpressionCompiler& expressions,
               NameChecker& names, PointTable& points, Diagnostics& diagnostics)
      : system_(system),
        constants_(constants),
        expressions_(expressions),
        names_(names),
        points_(points),
        diagnostics_(diagnostics) {}

  Invoke read_invocation(const OperationSpec& operation, const Node& value);
  Explore read_explore(const Node& value);
  /// Compiles a map of observables that decides nothing but the branch of an `if`.
  Expectations read_condition(const Node& map);
  /// Compiles a map of observables that the step or key `word` checks.
  Expectations read_checks(const Node& map, std::string_view word);

  /// Whether any check so far has named the observable `failures`.
  [[nodiscard]] bool expects_failures() const { return expects_failures_; }

 private:
  void read_outcome(const Fields& fields, Invoke& invoke);
  std::vector<const OperationSpec*> read_operations(const Node& names);
  Expectation read_expectation(const Node::Entry& entry);
  /// The entries of `map` that name an observable. Reports the others.
  std::vector<const Node::Entry*> observables_in(const Node& map);

  const SystemSpec& system_;
  ConstantReader& constants_;
  ExpressionCompiler& expressions_;
  NameChecker& names_;
  PointTable& points_;
  Diagnostics& diagnostics_;
  PatternCompiler patterns_{constants_, expressions_, diagnostics_};
  bool expects_failures_ = false;
};

}  // namespace heddle::detail
