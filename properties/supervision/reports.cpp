#include "supervision/reports.hpp"

#include <poll.h>

#include <cstdio>

#include "check/report_json.hpp"
#include "format/input_error.hpp"
#include "supervision/debugger.hpp"
#include "supervision/supervised_process.hpp"

namespace heddle::detail {

void send_report(const SupervisorLink* supervisor, const Investigation& investigation) {
  // What the code under test has printed comes before the report.
  std::fflush(nullptr);
  if (supervisor != nullptr) {
    supervisor->send(encode_report(investigation));
  } else {
    std::fputs(investigation.report.text.c_str(), stderr);
  }
  end_process();
}

void send_error(const SupervisorLink* supervisor, const std::string& message) {
  if (supervisor != nullptr) {
    supervisor->send(encode_error(message));
  } else {
    std::fputs(("heddle: " + message + '\n').c_str(), stderr);
  }
  end_process();
}

Investigation supervise(const std::function<void()>& work, const ProcessLimits& limits,
                        const std::string& no_report, const AfterReport& after_report) {
  SupervisedProcess process(limits);
  while (true) {
    process.start(work);
    do {
      pollfd news{process.descriptor(), POLLIN, 0};
      poll(&news, 1, ProcessMonitor::interval.count());
      if (const std::optional<std::string> line = process.receive()) {
        Investigation investigation = decode_report(*line);
        if (after_report) after_report(process, investigation);
        return investigation;
      }
    } while (!process.is_over());
    const SupervisedProcess::Next next = process.reap();
    if (next == SupervisedProcess::Next::retry) continue;
    if (next == SupervisedProcess::Next::nothing && !no_report.empty() &&
        process.death().exit_status)
      throw InputError(no_report);
    throw InputError("the process under test " + process.death().cause +
                     ", and no run could be blamed");
  }
}

Investigation isolate(const std::function<Investigation(SupervisorLink*)>& work,
                      const ProcessLimits& limits) {
  if (is_being_debugged()) return work(nullptr);
  const auto answer = [&] {
    if (SupervisorLink* supervisor = SupervisorLink::find())
      send_report(supervisor, work(supervisor));
  };
  return supervise(answer, limits, "");
}

}  // namespace heddle::detail
