// What the glue for a test framework needs. Nothing here is public API.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace heddle::detail {

bool in_run() noexcept;
[[noreturn]] void fail_assertion(std::string message);
/// The same for a caller that holds a lock of its framework. The task goes on up to its next step.
void fail_assertion_and_return(std::string message);
/// Discards the run in the same way.
void discard_run_and_return();

/// Inside a handler: throws the exception on if it is heddle's or RapidCheck's own, and otherwise
/// returns what it says. With `cancellation_expected`, `Cancelled` counts as the user's.
std::string text_of_users_exception(bool cancellation_expected);

/// Whether a word of this program's command line starts with `flag`.
bool has_flag(const char* flag);

}  // namespace heddle::detail
