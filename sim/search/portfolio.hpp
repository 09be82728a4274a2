#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "runner/runner.hpp"
#include "search/corpus.hpp"
#include "search/epochs.hpp"

namespace heddle::detail {

/// Whether the strategy varies earlier runs.
constexpr bool learns(std::string_view strategy) {
  return strategy == "auto" || strategy == "feedback";
}

/// Makes the runs of a sampling search, with one strategy or with all in turn.
class Portfolio {
 public:
  /// `corpus`, if given, is what earlier batches have learnt, and must outlive this.
  Portfolio(std::string_view strategy, std::uint64_t seed, Learning learning = Learning::by_epoch,
            Corpus* corpus = nullptr);
  Portfolio(const Portfolio&) = delete;
  Portfolio& operator=(const Portfolio&) = delete;

  /// Makes run number `index`, from 0. Within a batch, runs must come in order. If `pinned` is not
  /// null, the run keeps that plan's values and samples only the schedule.
  const Outcome& run(Runner& runner, std::uint64_t index, const Plan* pinned = nullptr);
  void forget_corpus() { corpus_ = {}; }

 private:
  void begin_batch(std::uint64_t batch);
  void describe_run(std::uint64_t index, const Plan* pinned, SampledRun& request) const;
  /// For a run from which the corpus is to learn: this one, or a variation in its place.
  std::optional<Recipe> recipe_for(std::uint64_t index, const SampledRun& sampled);

  std::uint64_t seed_;
  std::span<const SamplerKind> rotation_;
  Learning learning_;
  bool is_all_feedback_;
  Corpus own_corpus_;
  Corpus& corpus_;
  std::uint64_t last_steps_ = 0;
  PowerPoints power_points_;                ///< In this batch.
  std::shared_ptr<const Profile> profile_;  ///< Null if the pilot took its process down.
};

}  // namespace heddle::detail
