// Running the code under test in a process of its own.
#pragma once

#include <functional>
#include <string>

#include "check/investigate.hpp"
#include "cli/commands.hpp"
#include "sweep/child.hpp"

namespace heddle::detail {

Patience patience_of(const Arguments& arguments);

/// Does `work`, which ends with `send_report`, in a new process, and again if a run kills that.
/// Throws `InputError` if the process sends an error, or no report: `silence` says what that means.
Investigation supervise(const std::function<void()>& work, const Patience& patience, bool precise,
                        const std::string& silence);
/// The same for work that returns its result. Under a debugger, it stays in this process.
Investigation isolate(const std::function<Investigation()>& work, const Patience& patience,
                      bool precise);

/// False if the file of `program` lacks `mark`. A script may start a program that has it.
bool could_hold(const std::string& program, const char* mark);
/// Whether it could have been built with heddle-cc.
bool could_be_plain(const std::string& program);
/// Throws `InputError` if running `program` would only run it for real.
void require_plain(const std::string& program);

/// The flags of a search, as the environment of `arguments.program`.
Variables variables_for_program(const Arguments& arguments);

}  // namespace heddle::detail
