// How the runs of a sampling search are grouped.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace heddle::detail {

/// The first run of a batch is a pilot, from which the others learn the shape of the program.
inline constexpr std::uint64_t batch_size = 64;

/// Batches that share a corpus. An epoch depends only on the seed and its number, so epochs can be
/// shared out. The first are short, so that a short search can be too.
struct Epoch {
  static constexpr auto first_lengths =
      std::to_array<std::uint64_t>({1, 1, 1, 1, 12, 24, 24, 96, 96});
  static constexpr std::uint64_t full_length = 256;

  /// `number` counts from 0.
  static constexpr Epoch numbered(std::uint64_t number) {
    if (number >= first_lengths.size())
      return {number, (number - first_lengths.size() + 1) * full_length, full_length};
    std::uint64_t first = 0;
    for (std::uint64_t earlier = 0; earlier < number; ++earlier) first += first_lengths[earlier];
    return {number, first, first_lengths[number]};
  }
  static constexpr Epoch of_batch(std::uint64_t batch) {
    if (batch >= full_length) return numbered(first_lengths.size() + batch / full_length - 1);
    Epoch epoch = numbered(0);
    while (batch >= epoch.first_batch + epoch.length) epoch = numbered(epoch.number + 1);
    return epoch;
  }

  std::uint64_t number;
  std::uint64_t first_batch;
  std::uint64_t length;  ///< In batches.
};
// The short ones together are as long as a full one.
static_assert(Epoch::numbered(Epoch::first_lengths.size() - 1).first_batch +
                  Epoch::first_lengths.back() ==
              Epoch::full_length);

/// For how long a search keeps its corpus.
enum class Learning : std::uint8_t {
  none,       ///< It has none, as in the sweeps of release 0.1.0.
  by_epoch,   ///< For one epoch, whose runs must come in order.
  by_worker,  ///< For as many runs as a full epoch has, whichever they are.
};

}  // namespace heddle::detail
