#pragma once

#include <cstdint>
#include <string_view>

#include "base/rng.hpp"

namespace heddle::detail {

/// Stands in a pick for the key of a task, and gives the pick to whichever task has that name.
/// A node keeps its name over a restart, but not its key.
constexpr std::uint64_t name_key(std::string_view name) {
  std::uint64_t key = golden_gamma;
  for (const char letter : name) key = scramble(key + static_cast<unsigned char>(letter));
  return key;
}

}  // namespace heddle::detail
