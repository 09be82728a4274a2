// Questions about a value that need no type.
#pragma once

#include <cstdint>
#include <heddle/value.hpp>
#include <optional>

namespace heddle::detail {

inline bool is_container(const Value& value) {
  return value.kind() == Value::Kind::list || value.kind() == Value::Kind::map;
}

/// The items of a list or a map, or the characters of anything else; nothing for nothing.
std::optional<std::int64_t> length_of(const Value& value);

/// Whether two values have the same kind and content. Unlike a check, it converts nothing.
bool is_same(const Value& one, const Value& other);

}  // namespace heddle::detail
