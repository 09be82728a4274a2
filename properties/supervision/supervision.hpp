// Doing a search in a process of its own, and getting its report back.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "supervision/reports.hpp"
#include "supervision/supervised_process.hpp"

namespace heddle::detail {

struct SupervisedWork {
  /// What the process does. It ends with `send_report`.
  std::function<void()> start;
  ProcessLimits limits{};
  /// The error if the process ends with no report.
  std::string no_report{};
  /// Called with the report while the process that it came from, perhaps a script, is still there.
  std::function<void(SupervisedProcess&, Investigation&)> after_report{};
};

/// Work that returns its result.
SupervisedWork work_of(std::function<Investigation(SupervisorLink*)> work,
                       const ProcessLimits& limits);

/// Does work in a new process, and again if a run kills that. The process ends with it.
class Supervision {
 public:
  Supervision(SupervisedWork work, bool wants_interim_reports);

  /// Readable when there may be news.
  [[nodiscard]] int descriptor() const { return process_.descriptor(); }
  /// Gives the report once it has come. Call it every `ProcessMonitor::interval`. Throws
  /// `InputError` if the process sends an error, or ends with no report.
  std::optional<Investigation> look();
  /// The latest interim report.
  [[nodiscard]] const std::optional<Investigation>& so_far() const { return so_far_; }

 private:
  std::optional<Investigation> start();

  SupervisedWork work_;
  SupervisedProcess process_;
  bool saves_traces_;  ///< It is a search, as all work with interim reports is, and not a replay.
  std::optional<Investigation> so_far_;
};

/// Waits for the report.
Investigation supervise(SupervisedWork work);

/// The same, but under a debugger the work is done in this process, and gets no supervisor.
Investigation isolate(const std::function<Investigation(SupervisorLink*)>& work,
                      const ProcessLimits& limits);

}  // namespace heddle::detail
