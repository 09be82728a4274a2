// What `calc` does with numbers, durations and times.
#pragma once

#include <heddle/value.hpp>
#include <optional>
#include <string_view>

#include "values/coerce.hpp"

namespace heddle::detail {

/// The number, duration or time that `text` spells, if any.
std::optional<Value> read_operand(std::string_view text, TimeReference today);

/// `sign` is one of `+ - * /`. An operand that is text is read first. Whole numbers give a whole
/// number wherever that is exact. Throws `BadValue`.
Value calculate(const Value& left, char sign, const Value& right, TimeReference today);

}  // namespace heddle::detail
