#pragma once

#include <cstdint>

namespace heddle::model::cache {

/// Keys for a load: a share of the picks falls evenly on the hot keys 0 to `hot` - 1, and the rest
/// evenly on the `cold` keys after them. heddle's `choose` favours the ends of a range, and the
/// standard distributions differ between libraries, so this has its own generator, SplitMix64.
class SkewedKeys {
 public:
  SkewedKeys(std::uint32_t hot, std::uint32_t cold, std::uint32_t hot_percent, std::uint64_t seed)
      : hot_(hot), cold_(cold), hot_percent_(hot_percent), state_(seed) {}

  std::uint64_t next() { return below(100) < hot_percent_ ? below(hot_) : hot_ + below(cold_); }

 private:
  /// The bias of the remainder is under 2^-32.
  std::uint64_t below(std::uint32_t bound) {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return (bits ^ (bits >> 31)) % bound;
  }

  std::uint32_t hot_;
  std::uint32_t cold_;
  std::uint32_t hot_percent_;
  std::uint64_t state_;
};

}  // namespace heddle::model::cache
