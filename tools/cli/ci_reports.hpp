// Results in the forms that CI systems show.
#pragma once

#include <span>
#include <string>

#include "check/report_json.hpp"

namespace heddle::detail {

std::string junit_xml(std::span<const Result> results, std::span<const std::string> errors);
std::string markdown_summary(std::span<const Result> results, std::span<const std::string> errors);

}  // namespace heddle::detail
