#include "supervision/reports.hpp"

#include <poll.h>

#include <cstdio>

#include "check/report_json.hpp"
#include "check/report_text.hpp"
#include "format/input_error.hpp"
#include "kernel/no_verdict.hpp"
#include "render/words.hpp"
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

Investigation investigation_given_up(const std::string& name, const std::string& reason) {
  Investigation investigation;
  Report& report = investigation.report;
  report.name = name;
  report.digest = digest_text(0);
  report_no_verdict(report, printable(name), reason);
  return investigation;
}

Investigation supervise(const std::function<void()>& work, const ProcessLimits& limits,
                        const std::string& no_report, const AfterReport& after_report) {
  const std::string name = "the process under test";
  SupervisedProcess process(limits);
  while (true) {
    try {
      process.start(work);
    } catch (const NoProcess& error) {
      return investigation_given_up(name, error.what());
    }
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
    const Death& death = process.death();
    const std::string reason = name + ' ' + death.cause + ", and no run could be blamed";
    if (death.may_be_from_outside() || death.over_limit)
      return investigation_given_up(name, reason);
    throw InputError(reason);
  }
}

Investigation isolate(const std::function<Investigation(SupervisorLink*)>& work,
                      const ProcessLimits& limits) {
  if (is_being_debugged()) return work(nullptr);
  const auto answer = [&] {
    SupervisorLink* supervisor = SupervisorLink::find();
    try {
      if (supervisor != nullptr) send_report(supervisor, work(supervisor));
    } catch (const std::bad_alloc&) {
      send_report(supervisor, investigation_given_up("the process under test", lack_of_memory));
    }
  };
  return supervise(answer, limits, "");
}

}  // namespace heddle::detail
