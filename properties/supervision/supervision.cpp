#include "supervision/supervision.hpp"

#include <poll.h>

#include "check/report_json.hpp"
#include "check/saved_traces.hpp"
#include "kernel/no_verdict.hpp"
#include "supervision/debugger.hpp"

namespace heddle::detail {
namespace {

constexpr const char* unknown_process = "the process under test";

}  // namespace

SupervisedWork work_of(std::function<Investigation(SupervisorLink*)> work,
                       const ProcessLimits& limits) {
  const auto answer = [work = std::move(work)] {
    SupervisorLink* supervisor = SupervisorLink::find();
    try {
      if (supervisor != nullptr) send_report(supervisor, work(supervisor));
    } catch (const std::bad_alloc&) {
      send_report(supervisor, investigation_given_up(unknown_process, lack_of_memory));
    }
  };
  return {answer, limits};
}

Supervision::Supervision(SupervisedWork work, bool wants_interim_reports)
    : work_(std::move(work)), process_(work_.limits), saves_traces_(wants_interim_reports) {
  if (wants_interim_reports) process_.ask_for_interim_reports();
}

std::optional<Investigation> Supervision::start() {
  try {
    process_.start(work_.start);
    return std::nullopt;
  } catch (const NoProcess& error) {
    return investigation_given_up(unknown_process, error.what());
  }
}

std::optional<Investigation> Supervision::look() {
  if (!process_.started()) return start();
  while (const std::optional<std::string> line = process_.receive()) {
    Investigation investigation = decode_report(*line);
    if (!investigation.is_interim) {
      if (const std::optional<Failure>& failure = investigation.report.failure;
          failure && saves_traces_) {
        remove_outdated_traces(
            *failure, so_far_ && so_far_->report.failure ? &*so_far_->report.failure : nullptr);
      }
      if (work_.after_report) work_.after_report(process_, investigation);
      return investigation;
    }
    // A process that has been started again has yet to come as far.
    if (!so_far_ || !so_far_->report.failure) so_far_ = std::move(investigation);
  }
  if (!process_.is_over()) return std::nullopt;
  const SupervisedProcess::Next next = process_.reap();
  if (next == SupervisedProcess::Next::retry) return start();
  const Death& death = process_.death();
  if (next == SupervisedProcess::Next::nothing && !work_.no_report.empty() && death.exit_status)
    throw InputError(work_.no_report);
  const std::string reason =
      std::string(unknown_process) + ' ' + death.cause + ", and no run could be blamed";
  if (death.may_be_from_outside() || death.over_limit)
    return investigation_given_up(unknown_process, reason);
  throw InputError(reason);
}

Investigation supervise(SupervisedWork work) {
  Supervision supervision(std::move(work), false);
  while (true) {
    if (std::optional<Investigation> investigation = supervision.look()) return *investigation;
    pollfd news{supervision.descriptor(), POLLIN, 0};
    poll(&news, 1, ProcessMonitor::interval.count());
  }
}

Investigation isolate(const std::function<Investigation(SupervisorLink*)>& work,
                      const ProcessLimits& limits) {
  return is_being_debugged() ? work(nullptr) : supervise(work_of(work, limits));
}

}  // namespace heddle::detail
