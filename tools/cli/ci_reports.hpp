// Results in the forms that CI systems show.
#pragma once

#include <span>
#include <string>

#include "check/report_json.hpp"

namespace heddle::detail {

/// All that a command has to report.
struct Conclusions {
  std::span<const Result> results;
  std::span<const std::string> errors;
  std::span<const Warning> warnings;
  bool fails_strictness = false;  ///< The warnings alone leave it without a verdict.
};

std::string junit_xml(const Conclusions& conclusions);
std::string markdown_summary(const Conclusions& conclusions);

}  // namespace heddle::detail
