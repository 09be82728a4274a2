// Doing a search in a process of its own, and getting its report back.
#pragma once

#include <functional>
#include <string>

#include "check/investigate.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {

/// Hands the report to the supervisor, or without one to the user, and ends the process.
[[noreturn]] void send_report(const SupervisorLink* supervisor, const Investigation& investigation);
/// Hands an error to the supervisor, or without one to the user, and ends the process.
[[noreturn]] void send_error(const SupervisorLink* supervisor, const std::string& message);

class SupervisedProcess;
/// Called with a report while the process that it came from, perhaps a script, is still there.
using AfterReport = std::function<void(SupervisedProcess&, Investigation&)>;

/// For a search that heddle lacked the means to make.
Investigation investigation_given_up(const std::string& name, const std::string& reason);

/// Does `work`, which ends with `send_report`, in a new process, and again if a run kills that.
/// Throws `InputError` if the process sends an error, or ends with no report. `no_report` is the
/// message for that.
Investigation supervise(const std::function<void()>& work, const ProcessLimits& limits,
                        const std::string& no_report, const AfterReport& after_report = {});

/// Supervises work that returns its result. Under a debugger, it is done in this process, and gets
/// no supervisor.
Investigation isolate(const std::function<Investigation(SupervisorLink*)>& work,
                      const ProcessLimits& limits);

}  // namespace heddle::detail
