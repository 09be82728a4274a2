// The command lines of GoogleTest, Catch2 and doctest.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernel/rules.hpp"

namespace heddle::detail {

/// A program, and its arguments.
using CommandLineWords = std::vector<std::string>;

/// By the names in its file. That of a script is `none`.
Framework framework_of(const std::string& program);

/// Whether the command only prints the framework's tests, or its help.
bool asks_for_listing(const CommandLineWords& command, Framework framework);

/// The command that lists the tests which `command` would run.
CommandLineWords listing_command(CommandLineWords command, Framework framework);
/// Each name once, in the order of the listing.
std::vector<std::string> names_in_listing(std::string_view listing, Framework framework);

/// The command that runs only that test.
CommandLineWords command_for_test(CommandLineWords command, Framework framework,
                                  const std::string& name);

/// Whether the framework lists the test, but `command` would not run it.
bool is_disabled(const CommandLineWords& command, Framework framework, const std::string& name);

}  // namespace heddle::detail
