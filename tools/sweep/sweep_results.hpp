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

/// Turns the cases of a sweep into results, warnings and coverage.
class SweepResults {
 public:
  /// The traces are in `out`.
  SweepResults(Results& results, const Arguments& arguments, const SweepState& state,
               std::filesystem::path out);

  /// `case_state` may be the sum of several shards.
  void add(std::size_t index, const CaseState& case_state, const SweepStatus& status);
  /// Adds the skipped cases and the coverage, and gives the exit code.
  [[nodiscard]] int finish();

 private:
  Results& results_;
  const Arguments& arguments_;
  const SweepState& state_;
  std::filesystem::path out_;
  Coverage coverage_;
};

}  // namespace heddle::detail
