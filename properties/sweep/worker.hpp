// A process that works for a sweep: a fork of the command, a plain program or a test binary.
#pragma once

#include "check/investigate.hpp"
#include "supervision/supervisor_link.hpp"
#include "sweep/job.hpp"

namespace heddle::detail {

/// Set in a worker's environment. The name also marks the file of a program that can be one.
inline constexpr const char* worker_variable = "HEDDLE_SWEEP_WORKER";

CaseInfo describe_case(Origin origin, const Rules& rules, const Options& options);

class SweepWorker {
 public:
  /// Whether the supervisor, which may be null, is a sweep.
  static bool is_wanted(const SupervisorLink* supervisor);

  explicit SweepWorker(const SupervisorLink& supervisor) : supervisor_(supervisor) {}

  /// Waits for a job, and leaves it waiting. The process ends if there is no more.
  const Job& next_job();
  /// Does the jobs for the case called `name`, and returns when the next is for another. If that
  /// job is to list the cases, this one is listed.
  void work_on(const std::string& name, const Subject& subject, const Options& options);

 private:
  const SupervisorLink& supervisor_;
  std::optional<Job> waiting_job_;
  std::map<std::size_t, Learnt> learnt_;  ///< By the index of the case.
};

}  // namespace heddle::detail
