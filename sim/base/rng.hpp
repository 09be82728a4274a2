// The one source of random numbers. Its output is part of what a seed means, so it is spelt out
// here instead of left to a standard library: SplitMix64's mixer for seeds, Wang Yi's wyrand for
// streams, and Lemire's bounded draw.
#pragma once

#include <cstdint>
#include <utility>

namespace heddle::detail {

inline constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;

constexpr std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// The seed of stream number `index` under `seed`.
constexpr std::uint64_t derive(std::uint64_t seed, std::uint64_t index) {
  return scramble(scramble(seed + golden_gamma) + index);
}

class Rng {
 public:
  constexpr explicit Rng(std::uint64_t seed = 0) : state_(seed), next_(advance()) {}

  /// Each number is made one call ahead, since a branch usually waits for it.
  constexpr std::uint64_t next() { return std::exchange(next_, advance()); }

  /// Uniform in [0, count), but for a bias below count / 2^64.
  constexpr std::uint64_t below(std::uint64_t count) {
    return static_cast<std::uint64_t>((static_cast<Wide>(next()) * count) >> 64);
  }
  constexpr std::uint64_t up_to(std::uint64_t most) {
    return most == UINT64_MAX ? next() : below(most + 1);
  }
  constexpr bool one_in(std::uint64_t count) { return below(count) == 0; }

 private:
  __extension__ using Wide = unsigned __int128;

  constexpr std::uint64_t advance() {
    state_ += 0xa0761d6478bd642f;
    const Wide product = static_cast<Wide>(state_) * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }

  std::uint64_t state_;
  std::uint64_t next_;
};

}  // namespace heddle::detail
