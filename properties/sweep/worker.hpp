// A process that works for a sweep: a fork of the command, a plain program or a test binary.
#pragma once

#include "check/investigate.hpp"
#include "sweep/messages.hpp"

namespace heddle::detail {

/// Set in a worker's environment. The name also marks the file of a program that can be one.
inline constexpr const char* worker_variable = "HEDDLE_SWEEP_WORKER";

bool is_worker();

CaseInfo describe_case(Origin origin, const Rules& rules, const Options& options);

/// Waits for a job, and leaves it waiting. The process ends if there is no more.
const Job& next_job();

/// Does the jobs for the case called `name`, and returns when the next is for another. If that job
/// is to list the cases, this one is listed.
void work_on(const std::string& name, const Subject& subject, const Options& options);

}  // namespace heddle::detail
