#pragma once

#include <cstddef>
#include <heddle/clock.hpp>
#include <limits>
#include <optional>

namespace heddle::model::cache {

inline constexpr std::size_t unbounded = std::numeric_limits<std::size_t>::max();

/// What the cache promises, and so all that the checkers are told about it.
struct Policy {
  std::size_t capacity = 128;
  bool typed = false;
  bool single_flight = false;
  std::optional<Clock::duration> ttl{};
};

}  // namespace heddle::model::cache
