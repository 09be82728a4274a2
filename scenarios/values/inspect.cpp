#include "values/inspect.hpp"

#include <algorithm>
#include <bit>

namespace heddle::detail {

std::optional<std::int64_t> length_of(const Value& value) {
  if (is_container(value)) return std::ssize(value.list()) + std::ssize(value.map());
  if (value.kind() == Value::Kind::null) return std::nullopt;
  // The bytes that continue a character of UTF-8 are 10xxxxxx.
  return std::ranges::count_if(value.text(), [](char byte) { return (byte & 0xc0) != 0x80; });
}

bool is_same(const Value& one, const Value& other) {
  if (one.kind() != other.kind()) return false;
  switch (one.kind()) {
    case Value::Kind::text:
      return one.text() == other.text();
    case Value::Kind::real:
      return std::bit_cast<std::uint64_t>(one.real()) == std::bit_cast<std::uint64_t>(other.real());
    case Value::Kind::list:
      return std::ranges::equal(one.list(), other.list(), is_same);
    case Value::Kind::map:
      return std::ranges::equal(one.map(), other.map(), [](const auto& left, const auto& right) {
        return left.first == right.first && is_same(left.second, right.second);
      });
    default:
      return one.integer() == other.integer();
  }
}

}  // namespace heddle::detail
