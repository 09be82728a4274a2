#pragma once

#include <filesystem>
#include <string>

#include "cli/results.hpp"
#include "sweep/sweep_state.hpp"

namespace heddle::detail {

struct SweepStatus {
  std::uint64_t seed;
  bool finished;
  bool whole;  ///< It is not just one shard's.
  bool of_program;
};

/// The result of a case whose traces are in `out`. `command` is how the user calls this program.
Result result_of(const CaseState& case_state, const SweepStatus& status,
                 const std::filesystem::path& out, const std::string& command);

}  // namespace heddle::detail
