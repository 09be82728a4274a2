#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "runner/runner.hpp"

namespace heddle::detail {

/// Makes the runs of a sampling search, with one strategy or with all in turn.
///
/// Runs come in batches. The first of each is a pilot, from which the others learn, so a batch
/// depends only on the seed and its number.
class Portfolio {
 public:
  static constexpr std::uint64_t batch_size = 64;

  Portfolio(std::string_view strategy, std::uint64_t seed);

  /// Makes run number `index`, from 0. Within a batch, runs must come in order. If `pinned` is not
  /// null, the run keeps that plan's values and samples only the schedule.
  const Outcome& run(Runner& runner, std::uint64_t index, const Plan* pinned = nullptr);

 private:
  void describe_run(std::uint64_t index, const Plan* pinned, SampledRun& request) const;

  std::uint64_t seed_;
  std::span<const SamplerKind> rotation_;
  std::uint64_t last_steps_ = 0;
  PowerPoints power_points_;        ///< In this batch.
  std::optional<Profile> profile_;  ///< Empty if the pilot took its process down.
};

}  // namespace heddle::detail
