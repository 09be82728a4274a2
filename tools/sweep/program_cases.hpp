// The cases of a sweep of a program, and the workers for them.
#pragma once

#include "cli/results.hpp"
#include "sweep/coordinator.hpp"

namespace heddle::detail {

/// Adds the program's checks to `state`, or the program itself. If they cannot be searched, they go
/// to `results` instead.
void add_program_cases(SweepState& state, const Arguments& arguments, WorkerOptions& workers,
                       Results& results);

/// The same for each test of the program.
void add_test_cases(SweepState& state, const Arguments& arguments, WorkerOptions& workers,
                    Results& results);

}  // namespace heddle::detail
