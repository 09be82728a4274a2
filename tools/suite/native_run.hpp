#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "runner/process_monitor.hpp"
#include "supervision/supervised_process.hpp"

namespace heddle::detail {

struct NativeRun {
  std::optional<Death> ending;  ///< Empty if it had to be stopped.
  std::string output;
  std::string errors;
};

/// Runs a program outside the simulation, until it ends, the time is up or the command is
/// interrupted. Throws `InputError` if it cannot be started.
NativeRun run_natively(const std::vector<std::string>& command, const Variables& variables,
                       std::chrono::nanoseconds most_time);

}  // namespace heddle::detail
