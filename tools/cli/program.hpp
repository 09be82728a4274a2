#pragma once

#include <heddle/check.hpp>
#include <map>
#include <string>
#include <vector>

namespace heddle::detail {

/// Runs a program that is linked with heddle, with more environment variables, and returns the
/// report that it sends back. What it prints goes to standard error. Throws `InputError` if it
/// cannot be run or sends none; `silence` then says what that means.
Report report_of_program(const std::vector<std::string>& command,
                         const std::map<std::string, std::string>& variables,
                         const std::string& silence);

}  // namespace heddle::detail
