// Running the code under test in a process of its own.
#pragma once

#include <set>
#include <string>

#include "cli/commands.hpp"
#include "supervision/supervision.hpp"

namespace heddle::detail {

ProcessLimits limits_of(const Arguments& arguments);
/// For a replay. A limit that the trace's run broke counts as given.
ProcessLimits limits_of(Arguments arguments, const Trace& trace);

/// As opposed to a script.
bool is_binary(const std::string& program);
/// False if the file of `program` lacks `mark`. A script may start a program that has it.
bool could_hold(const std::string& program, const char* mark);
/// Throws `InputError` if running `program` would only run it for real.
void require_plain(const std::string& program);

/// As its result is called: without the program's folder.
std::string name_of_command(const std::vector<std::string>& command);

/// The flags of a search, as the environment of `arguments.program`.
Variables variables_for_program(const Arguments& arguments);

/// Those about traces in the regressions folder that are for this program, but for none of the
/// `cases` that it ran.
std::vector<Warning> unmatched_program_traces(const Arguments& arguments,
                                              const std::set<std::string>& cases);

}  // namespace heddle::detail
