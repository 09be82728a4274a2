// Reports as JSON: for users, and from a program under test to the command that started it.
#pragma once

#include <heddle/check.hpp>
#include <span>
#include <string>
#include <vector>

#include "check/investigate.hpp"

namespace heddle::detail {

/// A report, with all its failures: a sweep may find several.
struct Result {
  Report report{};
  std::vector<Failure> failures{};
  double seconds = 0;
};

Result result_of(Report report);

/// What `--format json` prints.
std::string results_json(std::span<const Result> results);

/// Both answer the command that supervises this process, or else the user, and end the process.
[[noreturn]] void send_report(const Investigation& investigation);
[[noreturn]] void send_error(const std::string& message);

/// Both throw `InputError` if the answer is an error.
Investigation receive_report(const std::string& answer);
void throw_if_error(const std::string& answer);

}  // namespace heddle::detail
