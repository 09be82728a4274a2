// What a search could not see or did not do, whatever its verdict.
#pragma once

#include <heddle/check.hpp>
#include <span>
#include <string>
#include <vector>

#include "format/trace.hpp"

namespace heddle::detail {

/// Keeps `warnings` sorted, with one for each kind and name.
void add_warnings(std::vector<Warning>& warnings, std::span<const Warning> more);

/// A line for each, after `indent`.
std::string warning_lines(std::span<const Warning> warnings, const std::string& indent);

/// Why a strict search that passed has no verdict.
std::string strict_reason(std::span<const Warning> warnings);

/// Whether HEDDLE_STRICT is set.
bool environment_is_strict();

/// Those about the code that this process has run for `origin`.
std::vector<Warning> instrumentation_warnings(const Origin& origin);

/// What an exhaustive search in this process takes for granted.
std::string exhaustive_assumptions();

}  // namespace heddle::detail
