#pragma once

#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "language/cases.hpp"
#include "language/scenario.hpp"

namespace heddle::detail {

/// Checks that the variables, gates and actors that steps refer to exist. A name may be used
/// before it is defined, so uses are collected first and checked once the whole file has been read.
class NameChecker {
 public:
  struct Use {
    std::string name;
    Position at;
  };

  /// `row` is the row of `cases` that was filled into the scenario, or null.
  NameChecker(const Case* row, Diagnostics& diagnostics) : row_(row), diagnostics_(diagnostics) {}

  /// Records a name that `save`, `let` or `with` gives, and reports a name that a variable may not
  /// have.
  void define_variable(const std::string& name, Position at);
  /// Records a `signal` step.
  void define_gate(const Expression& gate);

  void use_variable(Use use) { variable_uses_.push_back(std::move(use)); }
  void use_gate(Use use) { gate_uses_.push_back(std::move(use)); }
  /// Records a name that must be one actor: "user.2", if `user` has a count.
  void use_instance(Use use) { instance_uses_.push_back(std::move(use)); }
  /// Records a name that may also stand for all instances of an actor: "user" or "user.2".
  void use_actor(Use use) { actor_uses_.push_back(std::move(use)); }

  /// Calls `compile`, and forgets the names that it uses.
  template <class Compile>
  void ignoring_uses(const Compile& compile) {
    auto kept = std::tuple(variable_uses_, gate_uses_, instance_uses_, actor_uses_);
    compile();
    std::tie(variable_uses_, gate_uses_, instance_uses_, actor_uses_) = std::move(kept);
  }

  /// Reports every recorded use that has no definition.
  void check(const std::vector<Actor>& actors) const;
  void report_unknown_variable(const Use& use) const;

 private:
  const Case* row_;
  Diagnostics& diagnostics_;

  std::set<std::string> variables_;
  std::set<std::string> gates_;
  bool has_computed_gate_ = false;  ///< Some `signal` names its gate only when it runs.
  std::vector<Use> variable_uses_;
  std::vector<Use> gate_uses_;
  std::vector<Use> instance_uses_;
  std::vector<Use> actor_uses_;
};

}  // namespace heddle::detail
