#pragma once

#include <string>

#include "interpreter/evaluate.hpp"

namespace heddle::detail {

bool matches(const Value& actual, const Pattern& pattern, const Scope& scope);

/// Gives a text such as "at most 3".
std::string pattern_text(const Pattern& pattern, const Scope& scope);
/// The text of `value`, cut short if it is long.
std::string excerpt_of(const Value& value);

/// Gives a text such as "usage.m1: expected 150, but it is 220". For a map, it names the first key
/// that differs.
std::string describe_mismatch(const std::string& what, const Value& actual, const Pattern& pattern,
                              const Scope& scope);

}  // namespace heddle::detail
