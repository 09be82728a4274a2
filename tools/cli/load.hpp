#pragma once

#include <cstdio>
#include <optional>

#include "cli/results.hpp"
#include "format/input_error.hpp"
#include "language/compiler.hpp"

namespace heddle::detail {

/// Compiles a scenario and prints what is wrong with it. Errors count against `results`.
inline std::optional<Scenario> load_scenario(const Origin& origin, Results& results) {
  Diagnostics diagnostics;
  std::optional<Scenario> scenario = compile_scenario(origin, diagnostics);
  std::fputs(diagnostics.render().c_str(), stderr);
  if (!scenario) results.refuse();
  return scenario;
}

/// Does the work for one input, so that a bad one does not stop the others.
template <class Work>
void attempt(Results& results, Work work) {
  try {
    work();
  } catch (const InputError& error) {
    complain(error.what());
    results.refuse();
  }
}

}  // namespace heddle::detail
