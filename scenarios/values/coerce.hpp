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

inline bool is_struct(const Type& type) { return !type.fields.empty(); }
/// The index of the field that `key` names, in any letter case.
std::optional<std::size_t> find_field(const Type& type, const std::string& key);
std::string unknown_field_text(const Type& type, const std::string& key);
/// Throws `BadValue` unless `keys` name each field that a struct needs once, and nothing else.
void require_fields(const Type& type, const std::vector<std::string>& keys);

/// Whether a number has a bound other than that of a C++ type of 32 bits or more.
inline bool has_stated_least(const Type& type) {
  return type.least != INT64_MIN && type.least != INT32_MIN;
}
inline bool has_stated_most(const Type& type) {
  return type.most != INT64_MAX && type.most != INT32_MAX && type.most != UINT32_MAX;
}

/// Describes a type for a message: "a whole number from 0".
std::string type_text(const Type& type);

}  // namespace heddle::detail
