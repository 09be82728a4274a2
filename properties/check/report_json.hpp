// Reports as JSON: for users, and from a program under test to the command that started it.
#pragma once

#include <heddle/check.hpp>
#include <span>
#include <string>

namespace heddle::detail {

/// What `--format json` prints.
std::string results_json(std::span<const Report> reports);

/// Holds the number of the file descriptor on which a command awaits the answer.
inline constexpr const char* report_channel_variable = "HEDDLE_REPORT_FD";

bool report_is_awaited();
/// Both answer the command, and end the process.
[[noreturn]] void send_report(const Report& report);
[[noreturn]] void send_error(const std::string& message);

/// Throws `InputError` if the answer is an error.
Report receive_report(const std::string& answer);

}  // namespace heddle::detail
