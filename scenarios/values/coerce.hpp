#pragma once

#include <heddle/detail/binding.hpp>
#include <string>

#include "values/spelling.hpp"

namespace heddle::detail {

/// What a time of day or an offset is measured against.
struct TimeReference {
  Nanos now = default_start;
  Nanos start = default_start;
};

/// `value` as the type asks for it. A time of day is the latest such time. Throws `BadValue`.
Value coerce(const Value& value, const Type& type, TimeReference today = {});

/// Describes a type for a message: "a whole number from 0".
std::string type_text(const Type& type);

}  // namespace heddle::detail
