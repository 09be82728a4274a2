#pragma once

#include <algorithm>
#include <cstring>
#include <heddle/atomic.hpp>

#include "base/rng.hpp"

namespace heddle::detail {

/// A number for the value of an atomic that is the same in every process. Of a word that looks like
/// an address, perhaps with a count above it, that leaves the count. If each run lays out its
/// memory afresh, it leaves the place in the page as well.
inline std::uint64_t digest_of_value(const AtomicAccess& access, bool has_fresh_memory) {
  constexpr std::uint64_t address_bits = (std::uint64_t{1} << 48) - 1;
  std::uint64_t digest = 0;
  for (std::size_t offset = 0; offset < access.size; offset += sizeof digest) {
    std::uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(access.address) + offset,
                std::min(sizeof word, access.size - offset));
    if (is_address(word & address_bits) && static_cast<std::int64_t>(word) >> 40 != -1)
      word |= address_bits & ~std::uint64_t{has_fresh_memory ? 4095U : 0U};
    digest = digest * golden_gamma + word;
  }
  return digest;
}

}  // namespace heddle::detail
