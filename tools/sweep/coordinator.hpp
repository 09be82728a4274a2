// Keeping worker processes at a sweep's jobs.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "supervision/supervised_process.hpp"
#include "sweep/sweep_state.hpp"

namespace heddle::detail {

struct WorkerOptions {
  /// What a new process does to be a worker. It gets the index of its first case.
  std::function<void(std::size_t index)> work;
  std::size_t size = 1;
  ProcessLimits limits{};
  bool serves_one_case = false;  ///< For another, a new process is needed.
};

/// Asks a worker which cases it has. Throws `InputError`.
std::vector<CaseInfo> list_cases(const WorkerOptions& workers);

/// Works until the state is finished, a signal comes or something cannot be saved. The state and
/// the traces go to `out` as they come, unless that is empty. Returns what went wrong.
std::vector<std::string> sweep(SweepState& state, const WorkerOptions& workers,
                               const std::filesystem::path& out);

}  // namespace heddle::detail
