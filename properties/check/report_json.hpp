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
  /// For a sweep: whether new behaviour was still turning up when it ended.
  std::optional<bool> still_finding{};
};

Result result_of(Report report);

/// What `--format json` prints.
std::string results_json(std::span<const Result> results, const std::vector<Warning>& warnings);

/// One line for the command that supervises this process.
std::string encode_report(const Investigation& investigation);
std::string encode_error(const std::string& message);

/// Throws `InputError` if the line is an error, or cannot be read.
Investigation decode_report(const std::string& line);
/// Throws `InputError` if the line is one that `encode_error` made.
void throw_if_error(const std::string& line);

}  // namespace heddle::detail
