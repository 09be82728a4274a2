// What a search could not see or did not do, whatever its verdict.
#pragma once

#include <heddle/check.hpp>
#include <span>
#include <string>
#include <vector>

#include "format/trace.hpp"
#include "search/run_counts.hpp"

namespace heddle::detail {

/// Keeps `warnings` sorted, with each just once.
void add_warnings(std::vector<Warning>& warnings, std::span<const Warning> more);

/// A line for each, after `indent`.
std::string warning_lines(std::span<const Warning> warnings, const std::string& indent);

/// Why a strict search that passed has no verdict.
std::string strict_reason(std::span<const Warning> warnings);

/// Whether HEDDLE_STRICT is set.
bool environment_is_strict();

/// Those about the code that this process has run for `origin`.
std::vector<Warning> instrumentation_warnings(const Origin& origin);

/// The faults that `rules` turn on by name.
std::vector<std::string> named_faults(const Rules& rules);

/// Those about the `faults` that never struck, and the situations that no run met, in a search of
/// `subject` that passed.
std::vector<Warning> reach_warnings(const std::string& subject, std::span<const std::string> faults,
                                    const RunCounts& counts);

/// What an exhaustive search in this process takes for granted.
std::string exhaustive_assumptions(const Rules& rules);

}  // namespace heddle::detail
