#pragma once

#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "suite/frameworks.hpp"
#include "supervision/supervised_process.hpp"

namespace heddle::detail {

/// The tests of a program that a command line picks. A program with no framework is one test.
class Suite {
 public:
  /// Has the program list its tests. Throws `InputError`, also if none is picked.
  explicit Suite(const Arguments& arguments);

  [[nodiscard]] Framework framework() const { return framework_; }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The warnings about kept traces that belong to none of the program's tests.
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }
  [[nodiscard]] std::uint64_t seed() const { return std::stoull(variables_.at("HEDDLE_SEED")); }

  [[nodiscard]] bool is_disabled(std::size_t index) const;
  [[nodiscard]] CommandLineWords command(std::size_t index) const;
  /// The environment in which that command searches the test.
  [[nodiscard]] Variables variables(std::size_t index) const;
  /// The environment in which it runs outside the simulation. That steers the test's own checks.
  [[nodiscard]] Variables native_variables() const;

 private:
  CommandLineWords program_;
  Framework framework_ = Framework::none;
  Variables variables_;
  std::vector<std::string> names_;
  std::vector<Warning> warnings_;
};

}  // namespace heddle::detail
