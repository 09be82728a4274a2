// How a search in a process of its own hands its report back.
#pragma once

#include <string>

#include "check/investigate.hpp"
#include "supervision/supervisor_link.hpp"

namespace heddle::detail {

/// Hands the report to the supervisor, or without one to the user, and ends the process.
[[noreturn]] void send_report(const SupervisorLink* supervisor, const Investigation& investigation);
/// Hands an error to the supervisor, or without one to the user, and ends the process.
[[noreturn]] void send_error(const SupervisorLink* supervisor, const std::string& message);

/// For a search that heddle lacked the means to make.
Investigation investigation_given_up(const std::string& name, const std::string& reason);

}  // namespace heddle::detail
