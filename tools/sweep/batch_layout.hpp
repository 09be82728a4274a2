#pragma once

#include <cstdint>

#include "search/epochs.hpp"

namespace heddle::detail {

/// Which batches of one case belong to one shard. Shards take turns at epochs, or if no corpus ties
/// batches together, at single batches. A shard numbers its own from 0.
class BatchLayout {
 public:
  /// Some own batches in a row.
  struct Stretch {
    std::uint64_t first_batch;  ///< Among all of the case.
    std::uint64_t stride;
    std::uint64_t length;
  };

  /// The shard has turn number `first_turn`, and after that one of every `shards`.
  BatchLayout(bool has_epochs, std::uint64_t first_turn, std::uint64_t shards,
              std::uint64_t all_batches)
      : has_epochs_(has_epochs), first_turn_(first_turn), shards_(shards), all_(all_batches) {}

  [[nodiscard]] std::uint64_t own_batches() const {
    if (!has_epochs_) return (all_ + shards_ - 1 - first_turn_) / shards_;
    const Epoch last = Epoch::of_batch(all_ - 1);
    std::uint64_t count = 0;
    std::uint64_t turn = first_turn_;
    for (; turn < std::min<std::uint64_t>(last.number, Epoch::first_lengths.size());
         turn += shards_)
      count += Epoch::numbered(turn).length;
    const std::uint64_t full =
        turn < last.number ? (last.number - turn + shards_ - 1) / shards_ : 0;
    count += full * Epoch::full_length;
    return count + (turn + full * shards_ == last.number ? all_ - last.first_batch : 0);
  }

  /// As many as one job may have, from own batch number `own` on.
  [[nodiscard]] Stretch stretch_from(std::uint64_t own) const {
    const std::uint64_t left = own_batches() - own;
    if (!has_epochs_) return {own * shards_ + first_turn_, shards_, left};
    Epoch epoch = Epoch::numbered(first_turn_);
    while (own >= epoch.length) {
      const std::uint64_t skipped = epoch.length == Epoch::full_length ? own / epoch.length : 1;
      own -= skipped * epoch.length;
      epoch = Epoch::numbered(epoch.number + skipped * shards_);
    }
    return {epoch.first_batch + own, 1, std::min(epoch.length - own, left)};
  }

 private:
  bool has_epochs_;
  std::uint64_t first_turn_;
  std::uint64_t shards_;
  std::uint64_t all_;
};

}  // namespace heddle::detail
